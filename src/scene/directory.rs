//! Finds each object's layer. Scenes share the pages that an edit does not touch.

use std::sync::Arc;

const PAGE: usize = 256;

/// A layer's serial number, and a member of it.
pub(super) type Home = (u64, u32);

#[derive(Clone, Default)]
pub(super) struct Directory {
    /// A page that has no object left is dropped.
    pages: Vec<Option<Arc<Page>>>,
}

#[derive(Clone)]
struct Page {
    homes: [Home; PAGE],
    used: usize,
}

impl Directory {
    /// Layers count from 1.
    pub const NOWHERE: Home = (0, 0);

    #[inline]
    pub fn get(&self, object: u32) -> Home {
        match self.pages.get(object as usize / PAGE) {
            Some(Some(page)) => page.homes[object as usize % PAGE],
            _ => Self::NOWHERE,
        }
    }

    pub fn set(&mut self, object: u32, home: Home) {
        let index = object as usize / PAGE;
        self.pages.resize(self.pages.len().max(index + 1), None);
        let page = Arc::make_mut(
            self.pages[index]
                .get_or_insert_with(|| Page { homes: [Self::NOWHERE; PAGE], used: 0 }.into()),
        );
        let old = std::mem::replace(&mut page.homes[object as usize % PAGE], home);
        page.used =
            page.used + usize::from(home != Self::NOWHERE) - usize::from(old != Self::NOWHERE);
        if page.used == 0 {
            self.pages[index] = None;
        }
    }

    pub fn objects(&self) -> impl Iterator<Item = u32> {
        let pages = (0..)
            .step_by(PAGE)
            .zip(&self.pages)
            .filter_map(|(first, page)| Some((first, page.as_ref()?)));
        pages
            .flat_map(|(first, page)| (first..).zip(&page.homes))
            .filter(|(_, home)| **home != Self::NOWHERE)
            .map(|(id, _)| id)
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.pages) + self.pages.iter().flatten().count() * size_of::<Page>()
    }
}
