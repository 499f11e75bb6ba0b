//! The rule by which evidence becomes a verdict: a difference stands, but a doubt never reassures.

use serde::{Deserialize, Serialize};

/// The accepted risk of calling equal classes different, shared out among the accuracies.
const FALSE_ALARM_RISK: f64 = 0.05;

/// Whether some classes were shown to differ.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// `None` where no difference was found and there is a `doubt`.
    pub distinguishable: Option<bool>,
    /// Why the classes could not have been shown to be alike.
    pub doubt: Option<Doubt>,
    /// The lowest accuracy that luck does not explain, if there are people enough for any.
    pub hoeffding_bound: Option<f64>,
}

/// Why finding no difference proves nothing, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// What made the rows, such as an equaliser, was fitted on the people who are tested.
    FittedOn,
    /// An accuracy is further below chance than luck explains, which points to a leak.
    FarBelowChance,
    /// No outcome could have shown a difference.
    TooFewPeople,
}

impl Verdict {
    /// Weighs some accuracies on the same people against Hoeffding's bound.
    ///
    /// If the classes do not differ, each person's share of right answers lies between 0 and 1 and
    /// averages chance. Their mean then reaches an accuracy with a probability of at most
    /// exp(-people × KL(accuracy ‖ chance)). That takes people as independent, which shared
    /// training folds make only roughly true.
    pub fn by_accuracy(accuracies: &[f64], chance: f64, people: usize) -> Self {
        let term =
            |found: f64, due: f64| if found > 0.0 { found * (found / due).ln() } else { 0.0 };
        let is_no_luck = |accuracy: f64| {
            let divergence = term(accuracy, chance) + term(1.0 - accuracy, 1.0 - chance);
            (-(people as f64) * divergence).exp() * accuracies.len() as f64 <= FALSE_ALARM_RISK
        };
        let mut steps = (0..=1000).map(|permille| f64::from(permille) / 1000.0);
        let hoeffding_bound = steps.find(|&accuracy| accuracy > chance && is_no_luck(accuracy));
        let leaks = accuracies.iter().any(|&accuracy| accuracy < chance && is_no_luck(accuracy));
        let doubt = leaks.then_some(Doubt::FarBelowChance);
        let found = hoeffding_bound.map(|bound| accuracies.iter().any(|&one| one >= bound));
        Self { distinguishable: None, doubt, hoeffding_bound }.by_test(found)
    }

    /// Lets a test's outcome decide in place of the bound. It is `None` with too few people.
    pub fn by_test(self, found: Option<bool>) -> Self {
        let doubt = self.doubt.filter(|&doubt| doubt != Doubt::TooFewPeople);
        let untested = found.is_none().then_some(Doubt::TooFewPeople);
        Self { distinguishable: found, doubt, ..self }.doubted(untested)
    }

    /// The same with one more doubt, if there is one.
    pub fn doubted(self, doubt: Option<Doubt>) -> Self {
        let doubted = Self { doubt: self.doubt.into_iter().chain(doubt).min(), ..self };
        Self { distinguishable: doubted.admits(self.distinguishable), ..doubted }
    }

    /// What may be said of another test on the same people, which found a difference or none.
    pub fn admits(self, found: Option<bool>) -> Option<bool> {
        found.filter(|&differ| differ || self.doubt.is_none())
    }
}
