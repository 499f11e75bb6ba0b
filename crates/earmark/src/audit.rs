//! An audit: can a model tell these labs apart?

use earmark_classify::{Classifier, Doubt, Folds};
use earmark_datasets::Registry;
use earmark_dsp::db_to_amplitude;
use earmark_features::{Band, Ears, Features, Progress};
use earmark_report::CaveatKind::{Altered, LeftOut, MixedTargets, Sampled};
use earmark_report::{Audit, Caveat, Experiment, FORMAT, Settings};

use crate::draws::draw_and_scaling;
use crate::explain::{Explanation, explain};
use crate::{Design, Error, experiment, folds_in_turn, inventory};

/// How an audit is run.
#[derive(Clone, Debug)]
pub struct Auditing<'a> {
    /// Whether to follow the paper to the letter: one gain for each lab, each lab's first people,
    /// and nothing but the experiments. Otherwise each subject is scaled alone, people are drawn at
    /// random, and the analyses of [`explain`](crate::explain) follow.
    pub paper: bool,
    /// The experiments; by default the paper's 17.
    pub designs: Vec<Design>,
    /// The band of the analyses that follow the experiments; by default the paper's.
    pub band: Band,
    /// How many people each lab gives; by default as many as the smallest has.
    pub people: Option<usize>,
    /// The number of cross-validation folds.
    pub folds: usize,
    /// The seed of every random draw.
    pub seed: u64,
    /// Whether the experiments see linear magnitudes instead of decibels.
    pub linear: bool,
    /// Whether the boosted-tree experiments run on real XGBoost, which needs the cargo feature
    /// `xgboost`. They keep their name, and a caveat says so.
    pub xgboost: bool,
    /// Where the datasets' names, licences and citations come from.
    pub registry: &'a Registry,
}

impl Default for Auditing<'static> {
    fn default() -> Self {
        Self {
            paper: false,
            designs: Design::paper(),
            band: Band::PAPER,
            people: None,
            folds: 5,
            seed: 0,
            linear: false,
            xgboost: false,
            registry: Registry::builtin(),
        }
    }
}

impl Auditing<'_> {
    /// Audits the labs of `features`, in parallel. The result does not depend on the number of
    /// threads.
    pub fn run(&self, features: &Features, progress: &dyn Progress) -> Result<Audit, Error> {
        let chosen = self.choose_people(features)?.where_all_are_covered()?;
        let folds = folds_in_turn(&chosen, self.folds)?;
        let labs = inventory::labs(features, &chosen, &chosen, Some(&folds), self.registry)?;
        let designs = self.possible_designs(features)?;
        let experiments = self.experiments(&designs, &chosen, &folds, progress)?;
        let explanation = match self.paper {
            true => Explanation::default(),
            false => explain(&chosen, self.band, &folds, self.seed, progress)?,
        };

        let fitted_on = inventory::fitted_on(features);
        let mut verdict = experiment::verdict(&experiments, &chosen);
        if let Some(test) = &explanation.significance {
            verdict = verdict.by_test(test.distinguishable);
        }
        let verdict = verdict.doubted(fitted_on.first().map(|_| Doubt::FittedOn));
        let Explanation { significance, fingerprints, timing, similarity, transfer, caveats } =
            explanation.admitted_by(verdict);
        let caveats = [self.caveats(features, &chosen, &designs), caveats].concat();
        Ok(Audit {
            format: FORMAT,
            earmark_version: env!("CARGO_PKG_VERSION").to_owned(),
            setups: labs.iter().map(|lab| lab.name.clone()).collect(),
            chance: 1.0 / labs.len() as f64,
            verdict: Some(verdict),
            fitted_on,
            experiments,
            significance,
            fingerprints,
            timing,
            similarity,
            transfer,
            control: None,
            caveats: caveats.iter().map(|caveat| caveat.text.clone()).collect(),
            typed_caveats: caveats,
            settings: self.settings(&chosen),
            common_ground: inventory::common_ground(chosen.ground()),
            labs,
            paper: None,
            command: None,
        })
    }

    fn choose_people(&self, features: &Features) -> Result<Features, Error> {
        if let [only] = features.labs() {
            return Err(Error::OneLab(only.folder.clone()));
        }
        let purpose =
            "in each lab, one for each fold; add people, drop the lab, or use fewer folds";
        features.require_people(self.folds, purpose)?;
        let people = self.people.unwrap_or(features.smallest_lab().1);
        features.require_people(people, "as asked for; ask for fewer")?;
        let (draw, scaling) = draw_and_scaling(self.paper, self.seed);
        let chosen = features.at_most(people, draw).scaled(scaling);
        chosen.require_people(self.folds, "for as many folds; take more people or fewer folds")?;
        Ok(chosen)
    }

    /// A low rate leaves some bands empty. Their experiments are dropped, unless that leaves none.
    fn possible_designs(&self, features: &Features) -> Result<Vec<Design>, Error> {
        let mut possible = self.designs.clone();
        possible.retain(|design| features.require_bins(design.band).is_ok());
        if let ([], [first, ..]) = (&possible[..], &self.designs[..]) {
            features.require_bins(first.band)?;
        }
        Ok(possible)
    }

    /// What limits the experiments that are `run` on the `chosen` people.
    fn caveats(&self, all: &Features, chosen: &Features, run: &[Design]) -> Vec<Caveat> {
        let mut caveats = Vec::from_iter(all.mixed_targets().map(|text| MixedTargets.says(text)));
        let found: usize = (0..all.labs().len()).map(|lab| all.people_of(lab).len()).sum();
        let (unused, (smallest, people)) = (found - chosen.members().len(), all.smallest_lab());
        if unused > 0 && self.people.is_none() {
            caveats.push(Sampled.says(format!(
                "Each lab gives {people} people, as {smallest} has no more, so {unused} are left \
                 out."
            )));
        }
        for Design { band, .. } in self.designs.iter().filter(|design| !run.contains(design)) {
            let text = format!("No bin lies in {band}, so the experiment on it is left out.");
            caveats.push(LeftOut.says(text));
        }
        if all.ground().is_interpolated {
            let [grid, covered] = [all, chosen].map(|features| features.ground().directions.len());
            caveats.push(Altered.says(format!(
                "Every subject was interpolated to a grid of {grid} directions. The audit uses the \
                 {covered} that lie near the measurements of all, and can tell a lab by how finely it \
                 samples the sphere."
            )));
        }
        let top_hz = all.ground().rate_hz / 2.0;
        if run.iter().any(|design| design.band.high_hz > top_hz) {
            caveats.push(Altered.says(format!(
                "At the common rate the spectra end at {top_hz} Hz, and so does every band."
            )));
        }
        if self.xgboost && run.iter().any(|design| design.classifier == Classifier::BoostedTrees) {
            caveats.push(Altered.says("The boosted trees were grown by XGBoost, not by earmark."));
        }
        caveats
    }

    pub(crate) fn experiments(
        &self,
        designs: &[Design],
        features: &Features,
        folds: &Folds,
        progress: &dyn Progress,
    ) -> Result<Vec<Experiment>, Error> {
        let outcomes = progress.each("Classifying", designs, |design| {
            let ears = self.magnitudes(features, design.band);
            design.run(&ears, features.frequencies_hz(design.band), folds, self)
        });
        outcomes?.into_iter().collect()
    }

    fn magnitudes(&self, features: &Features, band: Band) -> Ears {
        let mut ears = features.magnitude_db(band);
        if self.linear {
            ears.values.mapv_inplace(|db| db_to_amplitude(db.into()) as f32);
        }
        ears
    }

    fn settings(&self, chosen: &Features) -> Settings {
        Settings {
            seed: self.seed,
            folds: self.folds,
            scaling: chosen.scaling(),
            paper: self.paper,
            people_per_lab: chosen.smallest_lab().1,
            sides: chosen.sides().iter().map(|side| side.name().to_owned()).collect(),
            linear: self.linear,
        }
    }
}
