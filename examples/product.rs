use std::hint::black_box;

#[inline(never)]
fn product(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let n = black_box(203);
    let matrix = |m| (0..n * n).map(|i| 1.0 / (m + i) as f64).collect::<Vec<_>>();
    let mut c = matrix(1);
    product(n, &mut c, &matrix(2), &matrix(3));
    let hash = c.iter().fold(0u64, |hash, x| hash.wrapping_mul(257) ^ x.to_bits());
    println!("{hash:016x}");
}
