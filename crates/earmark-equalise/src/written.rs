//! A subject's equalised SOFA file: whether they belong to the lab, and what the file says of them.

use earmark_cohort::datasets::Rule;
use earmark_cohort::{Equalised, Finding, Flaw, Signature, Subject};
use earmark_head::{Head, Measurements};
use earmark_sofa::{Grid, Sofa};

use crate::setup::{Fitted, Setup};
use crate::spectra::digest;
use crate::{LabEqualiser, Method};

impl LabEqualiser<'_> {
    /// Equalises every sound measurement at the subject's radius, in the file's order; or, on a
    /// grid, all of that. It refuses
    /// a file that is plainly not of this lab's setup.
    pub fn equalise(&self, subject: &Subject) -> Result<Sofa, Flaw> {
        self.equalise_with_findings(subject).map(|equalised| equalised.0)
    }

    /// The same, with what was found of the original.
    pub fn equalise_with_findings(&self, subject: &Subject) -> Result<(Sofa, Vec<Finding>), Flaw> {
        subject.check_expansion(self.equaliser.taps())?;
        let screened = subject.load()?;
        let mark = self.mark(subject, &screened.head, &screened.signature)?;
        let (head, covered) = self.with_guesses(&screened.head)?;
        let Measurements { responses, sources, rate_hz, .. } = head.into();

        let findings = [&subject.findings[..], &screened.findings].concat();
        let mut history =
            vec![subject.attribute("History").trim_end().to_owned(), self.history(mark)];
        history.extend(
            findings.iter().map(|found| format!("Of the original, earmark found: {found}.")),
        );
        let sofa = Sofa::from_responses(responses, rate_hz, &sources)
            .described_as(&subject.attributes)
            .with_attribute("History", history.join("\n").trim_start())
            .with_attribute(Equalised::ATTRIBUTE, mark.text())
            .with_attribute(Equalised::ORIGINAL_ATTRIBUTE, screened.signature.id())
            .with_attribute(Equalised::TARGET_ATTRIBUTE, self.equaliser.target_id());
        let letters = String::from_iter(covered.iter().map(|&is| if is { '1' } else { '0' }));
        let sofa = if self.carrier.is_some() {
            sofa.with_attribute(Equalised::COVERED_ATTRIBUTE, letters)
        } else {
            sofa
        };
        Ok((sofa, findings))
    }

    /// Whether the equaliser was fitted on a subject. A file that was fitted on as another lab's is
    /// refused, and so is a new one that is not of this lab's setup.
    pub fn mark(
        &self,
        subject: &Subject,
        head: &Head,
        signature: &Signature,
    ) -> Result<Equalised, Flaw> {
        let own = match self.carrier {
            Some(_) => Fitted::of_id(subject, signature),
            None => Fitted::new(subject, digest(&self.equaliser.analysis, head)),
        };
        self.recognise(subject, &head.grid(), signature, &own)
    }

    pub(crate) fn recognise(
        &self,
        subject: &Subject,
        grid: &Grid,
        signature: &Signature,
        own: &Fitted,
    ) -> Result<Equalised, Flaw> {
        subject.equalised().map_or(Ok(()), |_| Err(Flaw::Equalised))?;
        let labs = &self.equaliser.setups;
        let holds = |lab: &&Setup| lab.fitted.iter().any(|file| file.is_same_file(own));
        if let Some(setup) = self.setup.filter(|setup| !holds(setup)) {
            labs.iter()
                .find(holds)
                .map_or(Ok(()), |lab| Err(Flaw::OfOtherLab(lab.name.clone())))?;
            setup.check(subject, grid, &self.grid)?;
            let fault = signature
                .fault_alone(false)
                .or_else(|| signature.fault_beside(self.expected.as_ref()?));
            fault
                .filter(|_| subject.is_held_to(Rule::Axes))
                .map_or(Ok(()), |fault| Err(Flaw::Fault(fault)))?;
        }
        let was_fitted =
            labs.iter().flat_map(|lab| &lab.fitted).any(|file| file.is_same_person(own));
        Ok(if was_fitted { Equalised::FittedOn } else { Equalised::NotFittedOn })
    }

    fn history(&self, mark: Equalised) -> String {
        let method = self.equaliser.method();
        let anchors = self.equaliser.anchors().len();
        let divided = format!("with each ear divided by its mean power over {anchors} directions");
        let kind = match (self.equaliser.target_lab(), method) {
            (Some(lab), _) => format!("to the lab {lab}"),
            (_, Method::Population) => format!("to the labs' common population, {divided}"),
            (_, Method::DiffuseField) => divided,
            (_, Method::CommonMean) => "to the labs' mean".to_owned(),
            (_, Method::Format) => "in rate, length, onset and level alone".to_owned(),
        };
        let grid = self
            .carrier
            .as_ref()
            .map_or("", |_| ", interpolated to a grid and smoothed across frequency");
        format!(
            "Equalised by earmark {} ({method}) {kind}{grid}; {}.",
            env!("CARGO_PKG_VERSION"),
            mark.text()
        )
    }
}
