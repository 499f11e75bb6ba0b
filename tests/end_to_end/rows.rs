//! The audit of any rows, on noise whose truth is known.

use earmark::classify::Doubt;
use earmark::features::Rows;
use earmark::{RowAudit, RowAuditing};
use ndarray::{Array2, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The labs 3 and 7, with so many `people`, of whom two visit both. The first lab's people have
/// 1 to 3 rows and the second's 6 to 8, whose first value is raised by `shift`.
fn rows(people: [usize; 2], shift: f64, seed: u64) -> Rows {
    let [first, second] = people;
    let visits = (0..first).map(|who| (3, who)).chain((0..second).map(|who| (7, first - 2 + who)));
    let repeated = visits.flat_map(|(lab, who)| vec![(lab, who); who % 3 + 1 + lab / 7 * 5]);
    let (labs, people): (Vec<_>, Vec<_>) = repeated.unzip();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let traits = Array2::from_shape_simple_fn((first + second, 8), || random.random::<f64>());
    let values = Array2::from_shape_fn((labs.len(), 8), |(row, at)| {
        let shift = if (labs[row], at) == (7, 0) { shift } else { 0.0 };
        traits[[people[row], at]] + 2.0 * random.random::<f64>() + shift
    });
    Rows { values, labs, people }
}

fn audit(rows: &Rows) -> RowAudit {
    earmark::audit(rows, &RowAuditing::default()).unwrap()
}

#[test]
fn a_planted_difference_is_found_in_any_order() {
    let rows = rows([40, 12], 1.5, 0);
    let found = audit(&rows);
    assert!(found.distinguishable == Some(true) && found.interval[0] > 0.5, "{found:?}");
    assert_eq!((&found.labs[..], found.confusion[1].iter().sum()), (&[3, 7][..], 84));

    let mut order = Vec::from_iter(0..rows.labs.len());
    order.sort_by_key(|row| row * 37 % 101);
    let (labs, people) = order.iter().map(|&row| (rows.labs[row], rows.people[row])).unzip();
    assert_eq!(audit(&Rows { values: rows.values.select(Axis(0), &order), labs, people }), found);
}

#[test]
fn unequal_labs_and_rows_keep_the_false_alarm_rate_and_chance() {
    let all = Vec::from_iter((0..200).map(|seed| audit(&rows([40, 12], 0.0, seed))));
    let alarms = all.iter().filter(|found| found.distinguishable == Some(true)).count();
    let held =
        all.iter().filter(|found| found.interval[0] < 0.5 && 0.5 < found.interval[1]).count();
    assert!(alarms <= 15 && held >= 186, "{alarms} alarms, and {held} intervals hold chance");
}

#[test]
fn a_leak_or_too_few_people_get_no_verdict_and_bad_rows_an_error() {
    // Each lab's values add up to zero, so that whoever is held out lies on the wrong side.
    let (labs, people) = (0..60).map(|row| (row / 30, row)).unzip();
    let own =
        |(row, at): (usize, usize)| f64::from(row == at) - f64::from(row / 30 == at / 30) / 30.0;
    let leaking = Rows { values: Array2::from_shape_fn((60, 60), own), labs, people };
    for (rows, doubt) in [
        (leaking, Doubt::FarBelowChance),
        (rows([3, 3], 0.0, 0), Doubt::TooFewPeople),
        (rows([9, 1], 0.0, 0), Doubt::TooFewPeople),
    ] {
        assert_eq!((audit(&rows).distinguishable, audit(&rows).doubt), (None, Some(doubt)));
    }
    let short = Rows { people: vec![0], ..rows([9, 9], 0.0, 0) };
    for bad in [short, rows([9, 0], 0.0, 0), rows([9, 9], f64::NAN, 0)] {
        assert!(earmark::audit(&bad, &RowAuditing::default()).is_err());
    }
}
