//! The binary tree that CART and boosting both grow, predict with and take importance from.

mod bins;
pub(crate) mod boosting;
pub(crate) mod cart;
mod grower;
mod histogram;
mod sampler;

use ndarray::{ArrayView2, Axis, s};

/// How many rows go down a tree together. Their walks overlap in the processor.
const BATCH_ROWS: usize = 64;

/// A row goes to `left` if its value is below the threshold, and else to the node after `left`.
/// A leaf sends every row to itself, so that a walk needs no branch.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Node {
    feature: u32,
    threshold: f32,
    left: u32,
}

/// A tree with a `T` in each leaf. The root is node 0.
#[derive(Debug, Clone, PartialEq)]
struct Tree<T> {
    nodes: Vec<Node>,
    values: Vec<T>,
    depth: usize,
}

impl<T: Copy + Default> Tree<T> {
    /// A tree that is one leaf.
    fn new() -> Self {
        let mut tree = Self { nodes: Vec::new(), values: Vec::new(), depth: 0 };
        tree.add_leaf();
        tree
    }

    fn add_leaf(&mut self) -> usize {
        let node = self.nodes.len();
        // No value compares as at least NaN.
        self.nodes.push(Node { feature: 0, threshold: f32::NAN, left: node as u32 });
        self.values.push(T::default());
        node
    }

    /// Splits the leaf `node`, which lies at `depth`, and returns the two new leaves.
    fn split(&mut self, node: usize, depth: usize, feature: usize, threshold: f32) -> [usize; 2] {
        let children = [self.add_leaf(), self.add_leaf()];
        self.nodes[node] = Node { feature: feature as u32, threshold, left: children[0] as u32 };
        self.depth = self.depth.max(depth + 1);
        children
    }

    /// The value of the leaf that each row ends in.
    fn predict(&self, batch: &Batch) -> impl Iterator<Item = T> {
        let mut positions = [0; BATCH_ROWS];
        for _ in 0..self.depth {
            for (position, row) in positions.iter_mut().zip(batch.values.chunks_exact(batch.width))
            {
                let node = self.nodes[*position as usize];
                *position = node.left + u32::from(row[node.feature as usize] >= node.threshold);
            }
        }
        positions.into_iter().take(batch.rows).map(|node| self.values[node as usize])
    }
}

/// Some rows in single precision, which is what trees compare.
struct Batch {
    values: Vec<f32>,
    rows: usize,
    width: usize,
}

/// Joins the labels that `label` gives to each batch of `records`.
fn label_batches(records: ArrayView2<f64>, label: impl Fn(&Batch) -> Vec<usize>) -> Vec<usize> {
    let batches = records.axis_chunks_iter(Axis(0), BATCH_ROWS).map(|rows| Batch {
        values: rows
            .as_standard_layout()
            .as_slice()
            .unwrap_or_default()
            .iter()
            .map(|&value| value as f32)
            .collect(),
        rows: rows.nrows(),
        width: rows.ncols(),
    });
    batches.flat_map(|batch| label(&batch)).collect()
}

/// One row's value of some feature.
#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    value: f32,
    row: u32,
}

/// Each feature's entries, rising. Some features are read together, as a row's lie side by side.
fn sorted_columns(records: ArrayView2<f64>) -> impl Iterator<Item = Vec<Entry>> {
    (0..records.ncols()).step_by(16).flat_map(move |first| {
        let some = records.slice(s![.., first..records.ncols().min(first + 16)]);
        let mut columns =
            Vec::from_iter((0..some.ncols()).map(|_| Vec::with_capacity(some.nrows())));
        for rows in some.axis_chunks_iter(Axis(0), 128) {
            for (column, values) in columns.iter_mut().zip(rows.columns()) {
                let first_row = column.len();
                let entry =
                    |at: usize| Entry { value: values[at] as f32, row: (first_row + at) as u32 };
                column.extend((0..values.len()).map(entry));
            }
        }
        columns.iter_mut().for_each(|column| radsort::sort_by_key(column, |entry| entry.value));
        columns
    })
}

/// Moves the items that go left to the front, keeping the order on both sides, and counts them.
/// `spare` must be at least as long as `items`.
fn partition<T: Copy>(items: &mut [T], spare: &mut [T], goes_left: impl Fn(T) -> bool) -> usize {
    let mut left = 0;
    for position in 0..items.len() {
        // Writing to both sides is faster than a branch that cannot be predicted.
        let item = items[position];
        items[left] = item;
        spare[position - left] = item;
        left += usize::from(goes_left(item));
    }
    let right = &mut items[left..];
    right.copy_from_slice(&spare[..right.len()]);
    left
}

/// Each feature's share of the total gain, or zeros if there was no split.
pub(crate) fn shares(gains: &[f64]) -> Vec<f64> {
    let total = gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    gains.iter().map(|gain| gain / total).collect()
}
