//! Whether a tool read what it was to work out.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use benchclaim_claim::{Spec, UsedAs, UsedFile};
use benchclaim_corpus::Blob;
use benchclaim_exec::Access;
use benchclaim_types::fs::folder_of;
use benchclaim_types::{Bytes, Digest};

use super::reading::{Watch, Watched};
use super::sight::Used;

/// A smaller file may equal a truth by chance.
const TELLING: Bytes = Bytes(16);

impl<'a> Watch<'a> {
    /// The files of the corpus that hold what `watched` must work out.
    fn answers(&self, watched: Watched) -> impl Iterator<Item = &'a Blob> {
        self.clips.iter().filter_map(move |clip| match watched {
            Watched::Tool | Watched::Check => clip.truth.as_ref(),
            Watched::Decoder => Some(&clip.input),
            Watched::Helper => None,
        })
    }

    /// The answers among the files that were `read`: the corpus's own, the outputs of other tools, and
    /// the copies of either among the files that are `used`.
    pub(super) fn answers_read(
        &self,
        spec: &Spec,
        watched: Watched,
        read: &[(PathBuf, Access)],
        used: &[Used],
    ) -> Vec<String> {
        let real = |path: &Path| path.canonicalize().ok();
        let names: HashSet<_> = read
            .iter()
            .filter_map(|(path, _)| path.file_name())
            .collect();
        let places = self
            .answers(watched)
            .map(|blob| self.corpus.root().join(&blob.path));
        let suspects =
            places.filter(|path| path.file_name().is_some_and(|name| names.contains(name)));
        let (manifest, is_tool) = (
            self.corpus.manifest(),
            matches!(watched, Watched::Tool | Watched::Check),
        );
        let table = (manifest.table.as_ref().zip(self.corpus.manifest_path()))
            .filter(|_| is_tool)
            .map(|(table, from)| folder_of(from).join(table));
        let places: HashSet<PathBuf> = suspects.chain(table).filter_map(|it| real(&it)).collect();
        let outputs = real(self.site.outputs.folder()).filter(|_| watched != Watched::Helper);
        let is_answer = |path: &&PathBuf| {
            places.contains(*path) || outputs.iter().any(|it| path.starts_with(it))
        };
        let direct = read.iter().map(|(path, _)| path).filter(is_answer);
        let mut digests: HashSet<Digest> = self.answers(watched).map(|blob| blob.sha256).collect();
        digests.extend(manifest.table_sha256.filter(|_| is_tool));
        let is_copy = |file: &&UsedFile| {
            file.used_as == UsedAs::File && file.size >= TELLING && digests.contains(&file.sha256)
        };
        let copies = used
            .iter()
            .map(|used| &used.file)
            .filter(is_copy)
            .map(|file| file.path.clone());
        direct
            .map(|path| self.name(spec, path))
            .chain(copies)
            .collect()
    }
}
