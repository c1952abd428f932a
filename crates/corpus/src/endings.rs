//! The usual ending of a file, from the bytes that begin it.

/// So many bytes tell every format here.
pub(crate) const TELLING: u64 = 12;

/// The ending of a picture, a sound or an array that begins with `start`. Text has none.
pub(crate) fn of(start: &[u8]) -> Option<&'static str> {
    let within = |kind: &[u8]| start.get(8..12) == Some(kind);
    Some(match start {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xff, 0xd8, 0xff, ..] => "jpg",
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => "gif",
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => "tif",
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => "bmp",
        [b'P', b'5', b'\n', ..] => "pgm",
        [b'P', b'6', b'\n', ..] => "ppm",
        [b'R', b'I', b'F', b'F', ..] if within(b"WEBP") => "webp",
        [b'R', b'I', b'F', b'F', ..] if within(b"WAVE") => "wav",
        [b'f', b'L', b'a', b'C', 0 | 0x80, ..] => "flac",
        [b'O', b'g', b'g', b'S', 0, ..] => "ogg",
        [b'I', b'D', b'3', 2..=4, ..] | [0xff, 0xfb | 0xf3 | 0xf2 | 0xe3, ..] => "mp3",
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => "npy",
        [b'%', b'P', b'D', b'F', b'-', ..] => "pdf",
        _ => return None,
    })
}
