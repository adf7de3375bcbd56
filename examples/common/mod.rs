//! What the examples that draw share.

pub fn save(
    name: &str,
    width: usize,
    pixels: &[[u8; 3]],
) -> Result<(), Box<dyn std::error::Error>> {
    let file = std::io::BufWriter::new(std::fs::File::create(name)?);
    let mut encoder = png::Encoder::new(file, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("wrote {name}");
    Ok(())
}
