//! What one SOFA file is, and what is odd about it.

use std::path::Path;

use earmark_cohort::{
    Finding, Flaw, Intake, Screened, Subject, TOLERANCE_DEG, check_holes, paper_directions,
};
use earmark_datasets::{Role, Rule};
use earmark_dsp::{Fft, bin_frequencies_hz};
use earmark_equalise::Equaliser;
use earmark_head::{DIFFUSE_FIELD_SPAN_DB, Head, coverage};
use earmark_report::{FileInfo, HrtfInfo, SideCues};
use earmark_sofa::{DataType, SofaFile};

use crate::inventory::is_simulated;

const PLOT_FFT_SIZE: usize = 512;

/// Describes a file. Only one that does not open at all is an error.
pub fn describe(path: &Path, intake: &Intake) -> Result<FileInfo, earmark_sofa::Error> {
    if Equaliser::is_stored_at(path) {
        return Ok(describe_equaliser(path));
    }
    let file = SofaFile::open(path)?;
    let header = file.header();
    let recognised = intake.recognise(path, header.attribute("DatabaseName"));
    let holds = match header.data_type {
        DataType::Fir => "impulse responses",
        DataType::Tf => "spectra",
        DataType::Sos => "second-order sections",
    };
    let mut info = FileInfo {
        file: path.display().to_string(),
        convention: Some(header.convention().to_owned()),
        measurements: Some(header.measurements),
        receivers: Some(header.receivers),
        samples: Some(header.samples),
        sample_rate_hz: header.rate_hz,
        holds: Some(holds.to_owned()),
        recognised_as: (recognised.as_ref())
            .map(|known| format!("subject {} of {}", known.subject, known.dataset.name)),
        usable: true,
        ..FileInfo::default()
    };
    if let Some(Role::DummyHead(why) | Role::Unusable(why)) = recognised.map(|known| known.role()) {
        info.usable = false;
        info.findings.push(why);
    }
    if let Err(flaw) =
        Subject::of(path, header, intake).and_then(|subject| measure(&subject, &mut info))
    {
        info.usable = false;
        info.findings.push(flaw.to_string());
    }
    Ok(info)
}

fn describe_equaliser(path: &Path) -> FileInfo {
    let file = path.display().to_string();
    let equaliser = match Equaliser::read(path) {
        Ok(equaliser) => equaliser,
        Err(error) => {
            return FileInfo { file, findings: vec![error.to_string()], ..FileInfo::default() };
        }
    };
    let directions = equaliser.grid().map_or("each file’s own directions".into(), |grid| {
        format!(
            "a grid of {} directions, of which every lab covers {}",
            grid.len(),
            equaliser.anchors().len()
        )
    });
    let target = equaliser
        .target_lab()
        .map_or("the middle of its labs".into(), |lab| format!("the lab {lab}"));
    let mut lines = vec![format!("a {} equaliser, {}", equaliser.method(), equaliser.target_id())];
    lines.push(format!(
        "it writes {} taps at {} Hz, at {directions}",
        equaliser.taps(),
        equaliser.rate_hz()
    ));
    lines.extend(equaliser.method().learns().then(|| format!("its target is {target}")));
    lines.extend(equaliser.setups().iter().map(ToString::to_string));
    FileInfo { file, equaliser: lines, ..FileInfo::default() }
}

fn measure(subject: &Subject, info: &mut FileInfo) -> Result<(), Flaw> {
    info.simulated = is_simulated(subject);
    info.findings
        .extend(subject.equalised().map(|mark| format!("earmark equalised it; {}", mark.text())));
    let Screened { head, findings, flaws, signature, .. } = subject.load_unchecked()?;
    info.findings.extend(subject.findings.iter().chain(&findings).map(Finding::to_string));
    let fault = signature.fault_alone(false).filter(|_| subject.is_held_to(Rule::Axes));
    let flaw = flaws.into_iter().next().or(fault.map(Flaw::Fault));
    info.usable &= flaw.is_none();
    info.findings.extend(flaw.map(|flaw| flaw.to_string()));

    let grid = head.grid();
    let (held, missing): (Vec<_>, Vec<_>) = (paper_directions().into_iter())
        .partition(|&direction| grid.nearest(direction, TOLERANCE_DEG).is_some());
    // A hole matters only to a job that needs that direction.
    info.usable &= check_holes(&findings, &paper_directions(), TOLERANCE_DEG).is_ok();
    if !missing.is_empty() {
        let lack = Flaw::MissingDirections(missing);
        info.findings.push(format!("it holds {} of the paper's 12 directions: {lack}", held.len()));
    }

    let hrtf = hrtf_info(subject, &head)?;
    if hrtf.diffuse_field_span_db.is_some_and(|span_db| span_db < DIFFUSE_FIELD_SPAN_DB) {
        info.findings.push("it looks diffuse-field equalised".to_owned());
    }
    info.hrtf = Some(hrtf);
    Ok(())
}

fn hrtf_info(subject: &Subject, head: &Head) -> Result<HrtfInfo, Flaw> {
    let grid = head.grid();
    let directions = grid.directions();
    let elevation_deg = |row: usize| head.direction(row).elevation_deg();
    let rows = || grid.points().iter().map(|point| point.0);

    // Of several rings near the plane, the nearest.
    let nearest_deg = rows().map(|row| elevation_deg(row).abs()).fold(TOLERANCE_DEG, f64::min);
    let mut fft = Fft::new(PLOT_FFT_SIZE);
    let mut horizontal_db: Vec<(f64, Vec<f64>)> = rows()
        .filter(|&row| elevation_deg(row).abs() <= TOLERANCE_DEG.min(nearest_deg + 0.5))
        .map(|row| {
            (head.direction(row).azimuth_deg(), fft.magnitude_db(head.response(row, 0)).collect())
        })
        .collect();
    horizontal_db.sort_by(|a, b| a.0.total_cmp(&b.0));

    let side_rows = [1.0, -1.0].map(|sign| {
        let outward = |&row: &usize| sign * head.direction(row).lateral_deg();
        rows().filter(|row| outward(row) >= 45.0).max_by(|a, b| outward(a).total_cmp(&outward(b)))
    });
    let side_rows = Vec::from_iter(side_rows.into_iter().flatten());
    let sides =
        side_rows.iter().zip(head.itd_s(side_rows.clone())?).map(|(&row, itd_s)| SideCues {
            direction: head.direction(row),
            itd_us: head.has_itd.then_some(1e6 * itd_s),
            ild_db: head.ild_db(row),
        });

    let radii_m = subject.findings.iter().find_map(|finding| match finding {
        Finding::SeveralRadii { radii_m, .. } => Some(radii_m.clone()),
        _ => None,
    });
    Ok(HrtfInfo {
        duration_ms: 1e3 * subject.duration_s(),
        radii_m: radii_m.unwrap_or(vec![subject.radius_m]),
        direction_count: directions.len(),
        elevation_range_deg: [0, grid.len() - 1].map(|at| elevation_deg(grid.points()[at].0)),
        coverage: coverage(&grid),
        sides: sides.collect(),
        diffuse_field_span_db: head.diffuse_field_span_db(),
        frequency_hz: bin_frequencies_hz(PLOT_FFT_SIZE, subject.rate_hz),
        horizontal_db,
        directions,
    })
}
