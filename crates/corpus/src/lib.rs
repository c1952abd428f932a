//! Hash-pinned corpora: manifests, splits and fetching.
