//! Draws a PDF's page in pixels.

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::Pixmap;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};

/// The page on white, and its pixels to a point: fewer than asked for, if a side would otherwise
/// have more than `longest_side`.
pub fn draw(page: &Page<'_>, pixels_per_point: f32, longest_side: f32) -> (Pixmap, f32) {
    let (width, height) = page.render_dimensions();
    let scale = pixels_per_point.min(longest_side / width.max(height));
    let pixmap = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings { force_image_interpolation: true, ..RenderSettings::default() },
        &PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE },
    );
    (pixmap, scale)
}
