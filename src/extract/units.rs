//! Lengths and weights as style sheets write them, in web pages and OpenDocument alike.

/// Tables are mostly set in about this size.
pub const POINTS_PER_EM: f32 = 10.0;

/// The lightest weight that reads as bold. Plain text has 400.
pub const BOLD_WEIGHT: usize = 600;

/// A length such as `12.25pt` or `0.35cm`, in ems. A bare number counts pixels.
pub fn ems(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let points = match &length[number.len()..] {
        "em" | "rem" => POINTS_PER_EM,
        "ch" | "ex" => POINTS_PER_EM / 2.0,
        "pt" => 1.0,
        "px" | "" => 0.75,
        "pc" => 12.0,
        "in" => 72.0,
        "cm" => 72.0 / 2.54,
        "mm" => 72.0 / 25.4,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * points / POINTS_PER_EM).filter(|ems| ems.is_finite())
}

pub fn is_bold(weight: &str) -> bool {
    weight.starts_with("bold") || weight.parse().is_ok_and(|weight: usize| weight >= BOLD_WEIGHT)
}
