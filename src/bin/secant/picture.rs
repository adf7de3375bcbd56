//! An image that is written as a PNG.

use secant::glam::Vec3;
use secant::io::OutputFile;

pub struct Picture {
    pub size: [u32; 2],
    /// Row by row from the top.
    pub pixels: Vec<[u8; 3]>,
}

/// Encodes a colour whose components run from 0 to 1.
pub fn pixel(colour: Vec3) -> [u8; 3] {
    (colour * 255.0 + 0.5).to_array().map(|component| component as u8)
}

impl Picture {
    pub fn save(&self, mut output: OutputFile) -> secant::Result<()> {
        output.write_with(|file| {
            let mut encoder = png::Encoder::new(file, self.size[0], self.size[1]);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        })?;
        output.finish()
    }
}
