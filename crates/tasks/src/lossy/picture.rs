//! Pictures in the lossless formats that codecs read and write: PNG, and binary PPM and PGM.

use std::io::Cursor;

/// The most pixels in a picture. Two are held at once, at up to six bytes a pixel.
const MOST_PIXELS: usize = 1 << 26;

/// An opaque picture, grey or in colour.
#[derive(Debug, PartialEq)]
pub(super) struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    /// This is 1 for grey, and 3 for red, green and blue.
    channels: usize,
    /// The value of a sample that is white.
    peak: u16,
    samples: Vec<u16>,
}

fn pixels(width: usize, height: usize) -> Result<usize, String> {
    let count = width.checked_mul(height);
    (count.filter(|count| (1..=MOST_PIXELS).contains(count))).ok_or_else(|| {
        format!("is {width} by {height}, and a picture has 1 to {MOST_PIXELS} pixels")
    })
}

/// The samples of `data`, which take two bytes each if their `peak` needs that.
fn samples(data: &[u8], peak: u16) -> Vec<u16> {
    let wide = |pair: &[u8]| u16::from_be_bytes([pair[0], pair[1]]);
    match peak {
        ..256 => data.iter().map(|&byte| byte.into()).collect(),
        _ => data.chunks_exact(2).map(wide).collect(),
    }
}

/// Takes the next number of a PNM header off `rest`, with the space and the comments before it.
fn header_number(rest: &mut &[u8]) -> Option<usize> {
    *rest = rest.trim_ascii_start();
    while rest.first() == Some(&b'#') {
        *rest = rest[rest.iter().position(|it| b"\r\n".contains(it))?..].trim_ascii_start();
    }
    let digits;
    (digits, *rest) = rest.split_at(rest.iter().position(|it| !it.is_ascii_digit())?);
    str::from_utf8(digits).ok()?.parse().ok()
}

impl Picture {
    /// Reads `bytes`, or says what is wrong with them.
    pub(super) fn read(bytes: &[u8]) -> Result<Self, String> {
        match bytes {
            [b'P', b'5', rest @ ..] => Self::of_pnm(1, rest),
            [b'P', b'6', rest @ ..] => Self::of_pnm(3, rest),
            [0x89, b'P', b'N', b'G', ..] => Self::of_png(bytes),
            _ => Err("is no PNG, and no binary PPM or PGM".into()),
        }
    }

    fn of_pnm(channels: usize, mut rest: &[u8]) -> Result<Self, String> {
        let header = [(); 3].map(|()| header_number(&mut rest));
        let [Some(width), Some(height), Some(peak @ 1..65536)] = header else {
            return Err("has a damaged header".into());
        };
        let wanted = pixels(width, height)? * channels * if peak > 255 { 2 } else { 1 };
        // One byte of white space ends the header.
        let (data, peak) = (rest.get(1..).unwrap_or_default(), peak as u16);
        if data.len() != wanted {
            return Err(format!(
                "has {} bytes of samples, and its header calls for {wanted}",
                data.len()
            ));
        }
        let samples = samples(data, peak);
        if samples.iter().any(|&sample| sample > peak) {
            return Err("has a sample above the greatest that its header allows".into());
        }
        Ok(Self {
            width,
            height,
            channels,
            peak,
            samples,
        })
    }

    fn of_png(bytes: &[u8]) -> Result<Self, String> {
        let damaged = |error: png::DecodingError| format!("is a damaged PNG ({error})");
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        pixels(width, height)?;
        if reader.info().is_animated() {
            return Err("is an animation".into());
        }
        let mut data = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut data).map_err(damaged)?;
        let peak = if frame.bit_depth == png::BitDepth::Sixteen {
            u16::MAX
        } else {
            255
        };
        let (mut samples, mut channels) = (samples(&data, peak), frame.color_type.samples());
        if channels % 2 == 0 {
            let each = samples.chunks_exact(channels);
            channels -= 1;
            if each.clone().any(|pixel| pixel[channels] != peak) {
                return Err("has transparent pixels".into());
            }
            samples = each.flat_map(|pixel| &pixel[..channels]).copied().collect();
        }
        Ok(Self {
            width,
            height,
            channels,
            peak,
            samples,
        })
    }

    /// The picture as a binary PGM or PPM file, with the ending of that.
    pub(super) fn as_pnm(&self) -> (&'static str, Vec<u8>) {
        let (ending, kind) = if self.channels == 1 {
            ("pgm", 5)
        } else {
            ("ppm", 6)
        };
        let Self {
            width,
            height,
            peak,
            ..
        } = self;
        let mut bytes = format!("P{kind}\n{width} {height}\n{peak}\n").into_bytes();
        match peak {
            ..256 => bytes.extend(self.samples.iter().map(|&sample| sample as u8)),
            _ => bytes.extend(self.samples.iter().flat_map(|it| it.to_be_bytes())),
        }
        (ending, bytes)
    }

    /// The sum over the pixels of their mean squared difference from those of `other`, where white is 1.
    /// Grey counts as equal red, green and blue. Pictures of different sizes have no such figure.
    pub(super) fn squared_error(&self, other: &Self) -> Option<f64> {
        ((self.width, self.height) == (other.width, other.height)).then_some(())?;
        let channels = self.channels.max(other.channels);
        let (own_peak, other_peak) = (u64::from(self.peak), u64::from(other.peak));
        let mut sum = 0u128;
        let pairs = (self.samples.chunks_exact(self.channels))
            .zip(other.samples.chunks_exact(other.channels));
        for (own, theirs) in pairs {
            for channel in 0..channels {
                let own = u64::from(own[channel % own.len()]) * other_peak;
                let gap = own.abs_diff(u64::from(theirs[channel % theirs.len()]) * own_peak);
                sum += u128::from(gap * gap);
            }
        }
        let white = (own_peak * other_peak) as f64;
        Some(sum as f64 / (white * white * channels as f64))
    }
}

/// Panics if `bytes` are read as a picture that differs from itself, or that is not written back the same.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_picture(bytes: &[u8]) {
    if let Ok(picture) = Picture::read(bytes) {
        assert_eq!(picture.squared_error(&picture), Some(0.0));
        assert_eq!(Picture::read(&picture.as_pnm().1), Ok(picture));
    }
}

#[cfg(test)]
mod tests {
    use png::{BitDepth, ColorType};
    use proptest::prelude::*;

    use super::Picture;

    /// A PNG of two pixels.
    fn png(colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(vec![255, 255, 255, 0, 0, 0]);
        }
        encoder
            .write_header()
            .unwrap()
            .write_image_data(data)
            .unwrap();
        bytes
    }

    fn error(a: &[u8], b: &[u8]) -> Option<f64> {
        Picture::read(a)
            .unwrap()
            .squared_error(&Picture::read(b).unwrap())
    }

    const BLACK_AND_WHITE: &[u8] = b"P5 # a comment\r\n2 1\n255\n\0\xff";

    #[test]
    fn a_picture_is_the_same_in_every_format_and_depth() {
        for same in [
            b"P6\n2 1\n1023\n\0\0\0\0\0\0\x03\xff\x03\xff\x03\xff".to_vec(),
            png(ColorType::Grayscale, BitDepth::One, &[0b0100_0000]),
            png(ColorType::Indexed, BitDepth::Eight, &[1, 0]),
            png(
                ColorType::GrayscaleAlpha,
                BitDepth::Sixteen,
                &[0, 0, 255, 255, 255, 255, 255, 255],
            ),
            png(
                ColorType::Rgba,
                BitDepth::Eight,
                &[0, 0, 0, 255, 255, 255, 255, 255],
            ),
        ] {
            assert_eq!(error(BLACK_AND_WHITE, &same), Some(0.0));
        }
    }

    #[test]
    fn the_error_is_the_mean_of_the_channels_and_needs_the_same_shape() {
        assert_eq!(
            error(BLACK_AND_WHITE, b"P6 2 1 255 \xff\0\0\xff\xff\xff"),
            Some(1.0 / 3.0)
        );
        assert_eq!(error(BLACK_AND_WHITE, b"P5 1 2 255 \0\xff"), None);
    }

    #[test]
    fn what_cannot_be_compared_is_refused_with_its_cause() {
        for (bytes, cause) in [
            (
                &png(
                    ColorType::GrayscaleAlpha,
                    BitDepth::Eight,
                    &[0, 255, 0, 254],
                )[..],
                "transparent",
            ),
            (
                &png(ColorType::Grayscale, BitDepth::Eight, &[0, 0])[..45],
                "damaged PNG",
            ),
            (b"P6 99999 99999 255 ", "67108864 pixels"),
            (b"P5 2 1 255 \0", "calls for 2"),
            (b"P5 1 1 9 \x0a", "above the greatest"),
            (b"\xff\xd8\xff", "no PNG"),
        ] {
            assert!(Picture::read(bytes).unwrap_err().contains(cause), "{cause}");
        }
    }

    proptest! {
        #[test]
        fn whatever_is_read_is_written_back_the_same(
            header in "P[56]( |\n|#x\n)[0-2] [12] (0|1|255|256|65535|65536|18446744073709551616)\n?",
            data in prop::collection::vec(0u8..2, 0..7),
        ) {
            super::check_picture(&[header.as_bytes(), &data].concat());
        }
    }
}
