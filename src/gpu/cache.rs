//! What has been made for a shared value, kept for as long as that value lives.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// The weak reference keeps an address from being used again while it is a key.
pub(super) struct Cache<K: ?Sized, V>(HashMap<usize, (Weak<K>, V)>);

impl<K: ?Sized, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(HashMap::new())
    }
}

impl<K: ?Sized, V> Cache<K, V> {
    pub fn get(&self, key: &Arc<K>) -> Option<&V> {
        self.0.get(&Arc::as_ptr(key).addr()).map(|(_, value)| value)
    }

    pub fn insert(&mut self, key: &Arc<K>, value: V) {
        self.0.insert(Arc::as_ptr(key).addr(), (Arc::downgrade(key), value));
    }

    pub fn get_or_make<E>(
        &mut self,
        key: &Arc<K>,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E>
    where
        V: Clone,
    {
        if let Some(value) = self.get(key) {
            return Ok(value.clone());
        }
        make().inspect(|value| self.insert(key, value.clone()))
    }

    pub fn remove(&mut self, key: &Arc<K>) -> Option<V> {
        self.0.remove(&Arc::as_ptr(key).addr()).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.0.values().map(|(_, value)| value)
    }

    /// Takes out what was made for values that have been dropped.
    pub fn take_orphans(&mut self) -> Vec<V> {
        self.0
            .extract_if(|_, (key, _)| key.strong_count() == 0)
            .map(|(_, (_, value))| value)
            .collect()
    }
}
