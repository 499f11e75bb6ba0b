//! Equalising the subjects of one lab.

use earmark_features::datasets::Rule;
use earmark_features::{Equalised, Finding, Flaw, Screened, Signature, Subject};
use earmark_sofa::{Direction, Grid, Sofa, SofaFile};
use ndarray::{Array2, Axis, s};

use crate::analysis::{Analysis, rows_near};
use crate::anchors::{grid_of, nearest};
use crate::correction::{Correction, Fitted};
use crate::coverage::{check_alike, check_within};
use crate::frame::from_angles;
use crate::target::Target;
use crate::{Equaliser, Error, Method, synthesis};

/// An [`Equaliser`] for the people of one lab. Make it once, and use it for all of them.
#[derive(Clone, Debug)]
pub struct LabEqualiser<'a> {
    equaliser: &'a Equaliser,
    target_id: String,
    learnt: Option<Learnt<'a>>,
}

#[derive(Clone, Debug)]
struct Learnt<'a> {
    target: &'a Target,
    correction: &'a Correction,
    /// What all directions of the written files share.
    common_db: Vec<f64>,
    /// The correction's directions.
    grid: Grid,
    expected: Option<Signature>,
}

/// How a lab differs from the target. Its correction takes the levels away, and leaves the ITD.
#[derive(Clone, Debug, PartialEq)]
pub struct LabOffset {
    /// The frequencies at which the correction is held.
    pub frequencies_hz: Vec<f64>,
    /// `[direction, frequency]`, as a mean of the left and the mirrored right ear.
    pub level_db: Array2<f64>,
    /// For each frequency, the lab's mean of what is divided out of all directions beforehand.
    /// Only [`Method::Population`] does that.
    pub common_db: Vec<f64>,
    /// For each direction, how much further the near ear leads than in the target.
    pub itd_us: Vec<f64>,
}

impl Equaliser {
    /// One of the labs that it can equalise.
    pub fn for_lab(&self, name: &str) -> Result<LabEqualiser<'_>, Error> {
        let correction = self.labs.iter().find(|lab| lab.name == name);
        if self.target.is_some() && correction.is_none() {
            return Err(Error::UnknownLab {
                lab: name.to_owned(),
                known: self.labs().map(String::from).collect(),
            });
        }
        let learnt = self.target.as_ref().zip(correction).map(|(target, correction)| {
            target.common_db(&self.frame).map(|common_db| Learnt {
                target,
                correction,
                common_db,
                grid: grid_of(&from_angles(&correction.directions)),
                expected: self.expected(correction),
            })
        });
        Ok(LabEqualiser {
            equaliser: self,
            target_id: self.target_id(),
            learnt: learnt.transpose()?,
        })
    }
}

impl LabEqualiser<'_> {
    /// Equalises every sound measurement at the subject's radius, in the file's order. It refuses
    /// a file that is plainly not of this lab's setup.
    pub fn equalise(&self, subject: &Subject) -> Result<Sofa, Flaw> {
        self.equalise_with_findings(subject).map(|equalised| equalised.0)
    }

    pub(crate) fn equalise_with_findings(
        &self,
        subject: &Subject,
    ) -> Result<(Sofa, Vec<Finding>), Flaw> {
        let file = SofaFile::open(&subject.path)?;
        file.check_expansion(file.header().measurements, self.equaliser.taps())?;
        let screened = subject.load()?;
        let sofa = self.render(subject, &screened, &Vec::from_iter(0..screened.head.rows()))?;
        Ok((sofa, [&subject.findings[..], &screened.findings].concat()))
    }

    /// The same for the measurements nearest to some directions and their mirror images alone.
    /// Each comes out exactly as it does among all.
    pub fn equalise_at(&self, subject: &Subject, directions: &[Direction]) -> Result<Sofa, Flaw> {
        let screened = subject.load()?;
        self.render(subject, &screened, &rows_near(&screened.head, directions))
    }

    /// What the lab's correction takes away at some directions; `None` if nothing was learnt.
    pub fn offset(&self, directions: &[Direction]) -> Option<LabOffset> {
        let (Learnt { correction, grid, .. }, frame) =
            (self.learnt.as_ref()?, &self.equaliser.frame);
        let rows = Vec::from_iter(directions.iter().map(|&direction| nearest(grid, direction)));
        let offset =
            correction.offset.select(Axis(1), &rows).sum_axis(Axis(0)).mapv(f64::from) / 2.0;
        let outward = |(lead_us, at): (&f64, &Direction)| lead_us * at.lateral_deg().signum();
        Some(LabOffset {
            frequencies_hz: frame.knots_hz.clone(),
            level_db: offset.slice(s![.., ..frame.lead()]).to_owned(),
            common_db: correction.common_db.to_vec(),
            itd_us: offset.column(frame.lead()).iter().zip(directions).map(outward).collect(),
        })
    }

    fn render(&self, subject: &Subject, screened: &Screened, rows: &[usize]) -> Result<Sofa, Flaw> {
        let (frame, head) = (&self.equaliser.frame, &screened.head);
        let mut analysis = Analysis::new(frame, subject, head, rows)?;
        let own = Fitted::new(subject, analysis.digest());
        let mark = self.mark(&own)?;
        self.check_setup(subject, screened, &own)?;
        let directions = analysis.directions();
        let responses = match &self.learnt {
            None => synthesis::from_waveforms(frame, &mut analysis),
            Some(Learnt { target, correction, common_db, .. }) => {
                let mean = target.mean.for_each_ear(&directions)?;
                let (mut channels, envelope_itds_s) = analysis.channels_and_envelope_itds()?;
                // The ITD stays the person's own: moving it costs more localisation than it hides.
                let levels = s![.., .., ..frame.lead()];
                let carried = correction.carry(frame, &channels - &mean, &directions) + &mean;
                let colouring_db = target.colouring_db.mapv(|db| db as f32);
                channels.slice_mut(levels).assign(&(&carried.slice(levels) + &colouring_db));
                synthesis::from_channels(frame, channels.view(), &envelope_itds_s, common_db)?
            }
        };
        if responses.iter().any(|tap| !tap.is_finite()) {
            return Err(Flaw::Unreadable(
                "equalising it overflows; is the file or the equaliser damaged?".into(),
            ));
        }

        let sources = rows.iter().map(|&row| head.sources()[row]);
        let findings = subject.findings.iter().chain(&screened.findings);
        let mut history =
            vec![subject.attribute("History").trim_end().to_owned(), self.history(mark)];
        history
            .extend(findings.map(|finding| format!("Of the original, earmark found: {finding}.")));
        let history = history.join("\n");
        Ok(Sofa::from_responses(responses, frame.rate_hz, &Vec::from_iter(sources))
            .described_as(&subject.attributes)
            .with_attribute("History", history.trim_start())
            .with_attribute(Equalised::ATTRIBUTE, mark.text())
            .with_attribute(Equalised::ORIGINAL_ATTRIBUTE, screened.signature.id())
            .with_attribute(Equalised::TARGET_ATTRIBUTE, &self.target_id))
    }

    /// Refuses a file for which the lab's correction would be a guess. One that it was fitted on
    /// is of its setup by definition.
    fn check_setup(
        &self,
        subject: &Subject,
        screened: &Screened,
        own: &Fitted,
    ) -> Result<(), Flaw> {
        let Some(Learnt { correction, grid, expected, .. }) = &self.learnt else { return Ok(()) };
        let own_grid = screened.head.grid();
        if !correction.fitted.iter().any(|file| file.is_same_file(own)) {
            check_alike(&own_grid, grid)?;
            let expected = expected.as_ref().filter(|_| subject.is_held_to(Rule::Axes));
            let fault = expected.and_then(|expected| {
                (screened.signature.fault_alone(false))
                    .or_else(|| screened.signature.fault_beside(expected))
            });
            fault.map_or(Ok(()), |fault| Err(Flaw::Fault(fault)))?;
        }
        check_within(&own_grid, grid)
    }

    /// Whether someone was fitted on. A file that was fitted on as another lab's is refused.
    fn mark(&self, own: &Fitted) -> Result<Equalised, Flaw> {
        let labs = &self.equaliser.labs;
        let holds = |lab: &&Correction| lab.fitted.iter().any(|file| file.is_same_file(own));
        if self.learnt.as_ref().is_some_and(|learnt| !holds(&learnt.correction))
            && let Some(Correction { name, .. }) = labs.iter().find(holds)
        {
            return Err(Flaw::Unreadable(format!(
                "the equaliser knows it as a file of {name}; give it in a folder of that name"
            )));
        }
        let was_fitted =
            labs.iter().flat_map(|lab| &lab.fitted).any(|file| file.is_same_person(own));
        Ok(if was_fitted { Equalised::FittedOn } else { Equalised::NotFittedOn })
    }

    fn history(&self, mark: Equalised) -> String {
        let method = self.equaliser.method();
        let anchors = self.equaliser.frame.anchors.len();
        let divided = format!("with each ear divided by its mean power over {anchors} directions");
        let kind = match (self.equaliser.target_lab(), method) {
            (Some(lab), _) => format!("to the lab {lab}"),
            (_, Method::Population) => format!("to the labs' common population, {divided}"),
            (_, Method::DiffuseField) => divided,
            (_, Method::CommonMean) => "to the labs' mean".to_owned(),
            (_, Method::Format) => "in rate, length, onset and level alone".to_owned(),
        };
        format!(
            "Equalised by earmark {} ({method}) {kind}; {}.",
            env!("CARGO_PKG_VERSION"),
            mark.text()
        )
    }
}
