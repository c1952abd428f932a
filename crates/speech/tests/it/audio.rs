use benchclaim_speech::audio::{Audio, duration};
use benchclaim_types::{Nanos, Rng};

use super::{tone, wav};

/// Half a second of 440 Hz at half of full scale, from libsndfile.
const TONES: [&[u8]; 3] = [
    include_bytes!("../audio/tone.flac"),
    include_bytes!("../audio/tone.mp3"),
    include_bytes!("../audio/tone.ogg"),
];

/// The level of the middle of some audio, in decibels above that of a test tone.
fn level(audio: &Audio) -> f64 {
    let quarter = audio.samples.len() / 4;
    let middle = &audio.samples[quarter..3 * quarter];
    let power = middle
        .iter()
        .map(|&sample| f64::from(sample).powi(2))
        .sum::<f64>()
        / middle.len() as f64;
    10.0 * (power / 0.125).log10()
}

#[test]
fn every_format_gives_its_length_and_level() {
    for bytes in TONES.map(<[u8]>::to_vec).into_iter().chain([wav(0.5)]) {
        assert_eq!(duration(bytes.clone()).unwrap(), Nanos::millis(500));
        let audio = Audio::decode(bytes).unwrap();
        assert_eq!(audio.duration(), Nanos::millis(500));
        assert!(level(&audio).abs() < 0.3, "{}", level(&audio));
    }
}

#[test]
fn opus_is_measured_though_it_is_not_decoded() {
    let opus = include_bytes!("../audio/tone.opus");
    assert!(duration(opus.to_vec()).unwrap().0.abs_diff(500_000_000) < 10_000_000);
    assert!(Audio::decode(opus.to_vec()).is_err());
}

#[test]
fn a_wav_is_as_long_as_its_samples_whatever_its_header_says() {
    for said in [0u32, 0x7fff_f000, u32::MAX] {
        let mut bytes = wav(0.5);
        bytes[4..8].copy_from_slice(&said.to_le_bytes());
        bytes[40..44].copy_from_slice(&said.to_le_bytes());
        assert_eq!(duration(bytes.clone()).unwrap(), Nanos::millis(500));
        assert_eq!(Audio::decode(bytes).unwrap().samples.len(), 4_000);
    }
}

#[test]
fn rf64_is_as_long_as_its_ds64_chunk_says() {
    let (plain, unknown) = (wav(0.5), u32::MAX.to_le_bytes());
    let sizes = [0, 8_000, 4_000].map(u64::to_le_bytes).concat();
    let parts: [&[u8]; 9] = [
        b"RF64",
        &unknown,
        b"WAVEds64\x1c\0\0\0",
        &sizes,
        &[0; 4],
        &plain[12..40],
        &unknown,
        &plain[44..],
        b"LIST\x04\0\0\0INFO",
    ];
    assert_eq!(duration(parts.concat()).unwrap(), Nanos::millis(500));
    assert_eq!(
        Audio::decode(parts.concat()).unwrap().samples,
        Audio::decode(plain).unwrap().samples
    );
}

#[test]
fn every_link_of_a_chained_ogg_is_read() {
    let chained = include_bytes!("../audio/tone.ogg").repeat(3);
    assert_eq!(duration(chained.clone()).unwrap(), Nanos::millis(1_500));
    assert_eq!(
        Audio::decode(chained).unwrap().duration(),
        Nanos::millis(1_500)
    );
}

#[test]
fn damaged_files_never_panic() {
    let mut rng = Rng::new(5);
    let mut refused = 0;
    for whole in [&wav(0.01)[..]].into_iter().cycle().take(20).chain(TONES) {
        for _ in 0..20 {
            let mut bytes = whole[..whole.len().min(1500)].to_vec();
            bytes[rng.below(64)] = [0, 1, 255, rng.below(256) as u8][rng.below(4)];
            refused += usize::from(duration(bytes.clone()).is_err())
                + usize::from(Audio::decode(bytes).is_err());
        }
    }
    assert!(refused > 0);
}

#[test]
fn resampling_passes_speech_up_to_7_khz_unchanged() {
    for rate in [22_050, 48_000] {
        for hertz in [100.0, 7_000.0] {
            let heard = tone(rate, hertz, 0.08).resample(16_000).unwrap();
            assert_eq!(heard.samples.len(), 1_280);
            assert!(
                level(&heard).abs() < 0.01,
                "{hertz} Hz from {rate}: {} dB",
                level(&heard)
            );
        }
    }
}

#[test]
fn resampling_lets_nothing_above_8_khz_fold_back() {
    for (rate, hertz) in [
        (22_050, 8_100.0),
        (24_000, 11_000.0),
        (44_100, 8_100.0),
        (48_000, 20_000.0),
    ] {
        let heard = tone(rate, hertz, 0.08).resample(16_000).unwrap();
        assert!(
            level(&heard) < -100.0,
            "{hertz} Hz from {rate}: {} dB",
            level(&heard)
        );
    }
}

#[test]
fn raising_the_rate_adds_no_images() {
    let heard = tone(8_000, 3_000.0, 0.1).resample(16_000).unwrap();
    // A pure tone obeys x[n-1] + x[n+1] = 2 cos(w) x[n], and its image at 5 kHz does not.
    let factor = 2.0 * (std::f32::consts::TAU * 3.0 / 16.0).cos();
    let samples = heard
        .samples
        .windows(3)
        .map(|x| x[0] + x[2] - factor * x[1])
        .collect();
    assert!(level(&heard).abs() < 0.01);
    assert!(
        level(&Audio {
            rate: 16_000,
            samples
        }) < -100.0
    );
}
