//! ASCII mode, as one pass over the finished screen, so that no widget can forget it.

use ratatui::buffer::Buffer;

/// Replaces lines, blocks, arrows and signs by ASCII, cell for cell. Letters of any script stay.
pub fn downgrade(buf: &mut Buffer) {
    for cell in &mut buf.content {
        if let Some(plain) = cell.symbol().chars().next().and_then(stand_in) {
            cell.set_char(plain);
        }
    }
}

fn stand_in(sign: char) -> Option<char> {
    Some(match sign {
        '─' | '·' | '–' | '—' | '−' => '-',
        '━' | '▒' => '=',
        '│' | '┃' | '║' => '|',
        '╌' => '.',
        '▓' => '%',
        '░' => ':',
        '→' | '›' | '▶' | '▌' => '>',
        '←' | '‹' => '<',
        '↑' | '▲' => '^',
        '↓' | '▼' => 'v',
        '●' | '◆' | '•' => '*',
        '○' | '◐' => 'o',
        '✓' => '+',
        '✗' | '×' => 'x',
        '…' | '≈' => '~',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{fffd}' => '?',
        '\u{2500}'..='\u{257f}' => '+',
        '\u{2580}'..='\u{25ff}' => '#',
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_become_ascii_and_words_stay() {
        let mut buf = Buffer::with_lines(["╭─ café → 給与 █╌…"]);
        downgrade(&mut buf);
        assert_eq!(buf, Buffer::with_lines(["+- café > 給与 #.~"]));
    }
}
