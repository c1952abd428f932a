use benchclaim_corpus::{Corpus, Manifest, Rule, Split};
use benchclaim_types::Digest;

use crate::{folder, imported, write};

#[test]
fn each_weakness_trips_its_own_rule_and_a_sound_corpus_none() {
    let place = folder(&[]);
    for n in 10..40 {
        write(&place.path().join(format!("c{n}.in")), format!("in {n}"));
        write(
            &place.path().join(format!("c{n}.gt.txt")),
            format!("out {n}"),
        );
    }
    let mut sound = imported(place.path()).manifest().clone();
    sound
        .clips
        .iter_mut()
        .for_each(|clip| clip.license = Some("MIT".into()));
    let trips = |rules: &[Rule], spoil: fn(&mut Manifest)| {
        let mut manifest = sound.clone();
        spoil(&mut manifest);
        let findings = Corpus::new(manifest, place.path().to_owned()).lint();
        assert_eq!(
            findings
                .iter()
                .map(|finding| finding.rule)
                .collect::<Vec<_>>(),
            rules
        );
    };
    trips(&[], |_| ());
    trips(&[Rule::EmptyHoldout], |m| {
        m.clips
            .iter_mut()
            .for_each(|clip| clip.split = Split::Train)
    });
    trips(&[Rule::SmallHoldout], |m| m.clips.truncate(9));
    trips(&[Rule::DominantGroup], |m| {
        m.clips[..16]
            .iter_mut()
            .for_each(|clip| clip.group = "g".into())
    });
    trips(&[Rule::ClassNotHeldOut], |m| {
        (m.clips[0].class, m.clips[0].split) = (Some("rare".into()), Split::Train)
    });
    trips(&[Rule::NoLicense], |m| {
        m.clips[3].license = Some("NOASSERTION".into())
    });
    trips(&[Rule::MissingTruth], |m| m.clips[3].truth = None);
    trips(&[Rule::EmptyInput], |m| {
        m.clips[3].input.sha256 = Digest::of("")
    });
    trips(&[Rule::DuplicateInput, Rule::ConflictingTruth], |m| {
        m.clips[1].input = m.clips[0].input.clone()
    });
    trips(&[Rule::PathCollision], |m| {
        m.clips[1].input.path = "C10.in".into()
    });
    trips(&[Rule::AbsoluteRoot], |m| m.root = Some("/data".into()));
}
