//! Does it hurt a real task? Telling the direction from one ear's spectrum, on seen and unseen labs.

use std::collections::HashSet;

use earmark_classify::{Classifier, Estimate, Folds};
use earmark_features::Ears;
use earmark_report::{LabTransfer, Transfer};
use rayon::prelude::*;

use crate::Error;
use crate::budget::TASK_PEOPLE;
use crate::draws::in_turn;

/// One model: each subject's ears that it learns from, and those that it is tested on.
struct Trial {
    condition: Condition,
    train: Vec<Vec<usize>>,
    test: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Seen,
    Unseen,
    Alone,
    WithOthers,
}

/// Runs the direction task on the labs named `setups`. `None` if there is one direction only, or a
/// lab has nobody else's people to learn from. Its scores are no evidence on equalised files, as
/// the correction writes each response's direction into it.
pub fn transfer(ears: &Ears, setups: &[String], folds: &Folds) -> Result<Option<Transfer>, Error> {
    let directions = ears.values.dim().1;
    let Some((training_people, trials)) =
        plan(ears, setups.len(), folds).filter(|_| directions > 1)
    else {
        return Ok(None);
    };
    let answer = |trial: &Trial| {
        let [train, test] =
            [&trial.train, &trial.test].map(|chosen| ears.select(&chosen.concat()).by_direction());
        let truths = Vec::from_iter((0..train.labs.len()).map(|row| row % directions));
        let model = Classifier::Logistic.fit_rows(train.values.view(), &truths)?;
        let guesses = model.predict_rows(test.values.view())?.into_iter().enumerate();
        let answer = |(row, guess): (usize, _)| {
            (test.labs[row], test.people[row], guess == row % directions)
        };
        Ok((trial.condition, Vec::from_iter(guesses.map(answer))))
    };
    let answers: Vec<_> =
        trials.par_iter().with_max_len(1).map(answer).collect::<Result<_, Error>>()?;

    let scored = |condition: Condition, lab: Option<usize>| {
        let given = answers.iter().filter(|trial| trial.0 == condition).flat_map(|trial| &trial.1);
        let own = given.filter(|answer| lab.is_none_or(|lab| answer.0 == lab));
        Estimate::by_group(own.map(|&(_, person, is_right)| (person, is_right)))
    };
    let of_lab = |(lab, setup): (usize, &String)| LabTransfer {
        setup: setup.clone(),
        seen: scored(Condition::Seen, Some(lab)),
        unseen: scored(Condition::Unseen, Some(lab)),
        alone: scored(Condition::Alone, Some(lab)),
        with_others: scored(Condition::WithOthers, Some(lab)),
    };
    Ok(Some(Transfer {
        directions,
        training_people,
        seen: scored(Condition::Seen, None),
        unseen: scored(Condition::Unseen, None),
        labs: setups.iter().enumerate().map(of_lab).collect(),
    }))
}

/// The trials, and the number of people that both the seen and the unseen models can be given.
fn plan(ears: &Ears, labs: usize, folds: &Folds) -> Option<(usize, Vec<Trial>)> {
    let mut trials = Vec::new();
    for lab in 0..labs {
        let test = in_turn(ears, |of, _| of == lab);
        let people: HashSet<_> = test.iter().map(|own| ears.people[own[0]]).collect();
        let train = in_turn(ears, |_, person| !people.contains(&person));
        trials.push(Trial { condition: Condition::Unseen, train, test });
    }
    for fold in 0..folds.count() {
        let alone = (0..labs).map(|lab| (Condition::Alone, Some(lab)));
        let together = [(Condition::Seen, None), (Condition::WithOthers, None)];
        for (condition, lab) in together.into_iter().chain(alone) {
            let among = |of: usize| lab.is_none_or(|lab| of == lab);
            let test = in_turn(ears, |of, who| among(of) && folds.fold_of(who) == Some(fold));
            let train = in_turn(ears, |of, who| among(of) && folds.fold_of(who) != Some(fold));
            trials.extend((!test.is_empty()).then_some(Trial { condition, train, test }));
        }
    }
    let compared =
        |trial: &&mut Trial| matches!(trial.condition, Condition::Seen | Condition::Unseen);
    let compared = Vec::from_iter(trials.iter_mut().filter(compared));
    let people = compared.iter().map(|trial| trial.train.len()).min()?.min(TASK_PEOPLE);
    compared.into_iter().for_each(|trial| trial.train.truncate(people));
    trials.iter().all(|trial| !trial.train.is_empty()).then_some((people, trials))
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;

    #[test]
    fn compared_models_get_as_much_to_learn_from_and_nobody_whom_they_are_tested_on() {
        let labs = Vec::from_iter((0..36).map(|ear| ear / 12));
        // Person 0 visits the last lab too.
        let people = Vec::from_iter((0..36).map(|ear| ear / 2 % 17));
        let ears = Ears { values: Array3::zeros((36, 2, 1)), labs, people };
        let folds = Folds::from_assignment((0..17).map(|person| person % 3).collect()).unwrap();
        let (people, trials) = plan(&ears, 3, &folds).unwrap();
        assert_eq!(people, 11);
        for Trial { condition, train, test } in trials {
            let (train, test) = (train.concat(), test.concat());
            assert!(train.iter().all(|&a| test.iter().all(|&b| ears.people[a] != ears.people[b])));
            assert!(!matches!(condition, Condition::Seen | Condition::Unseen) || train.len() == 22);
        }
    }
}
