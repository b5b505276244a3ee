//! Arithmetic on vectors.

pub(crate) fn unit_length(vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.into_iter().map(|number| number / length).collect()
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    // The compiler may not reorder one running sum of floats, but it can do sixteen sums in
    // parallel.
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

/// Whether a model's vectors are of one size, and each has a direction.
pub(crate) fn are_usable(vectors: &[Vec<f32>]) -> bool {
    vectors.iter().all(|vector| vector.len() == vectors[0].len() && dot(vector, vector).is_normal())
}

/// Little-endian 32-bit floats, as SQLite, MongoDB and Voyage all pack them.
pub(crate) fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four))
}
