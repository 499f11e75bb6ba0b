//! Holds the model to an independent implementation, on measured ears.

use std::path::Path;

use earmark_hearing::{Cues, Listener, Measurements};
use earmark_sofa::{Data, SofaFile};
use ndarray::{Array3, s};

/// A lab's first three files. The first two are the listeners, and the next is each one's other.
struct Lab {
    name: &'static str,
    files: [&'static str; 3],
    /// A true rate that the files do not state.
    rate_hz: Option<f64>,
    /// Lateral, polar and quadrant errors through own, processed and other ears, as we measured
    /// them with the Python package bayesian_listener: the mean of the two listeners.
    expected: [[f64; 3]; 3],
}

const LABS: [Lab; 5] = [
    Lab {
        name: "hutubs",
        files: ["pp2_HRIRs_measured", "pp3_HRIRs_measured", "pp4_HRIRs_measured"],
        rate_hz: None,
        expected: [[3.96, 17.43, 4.04], [4.47, 27.88, 13.1], [6.58, 28.36, 5.8]],
    },
    Lab {
        name: "listen",
        files: ["irc_1002", "irc_1003", "irc_1004"],
        rate_hz: Some(44_100.0),
        expected: [[3.78, 19.67, 3.96], [4.56, 29.57, 16.87], [6.58, 33.0, 13.25]],
    },
    Lab {
        name: "sadie1",
        files: [
            "SADIE_003_DFC_256_order_fir_48000",
            "SADIE_004_DFC_256_order_fir_48000",
            "SADIE_005_DFC_256_order_fir_48000",
        ],
        rate_hz: None,
        expected: [[3.42, 16.67, 2.06], [3.83, 26.65, 6.67], [6.36, 31.61, 4.64]],
    },
    Lab {
        name: "sonicom",
        files: [
            "P0001_FreeFieldComp_44kHz",
            "P0002_FreeFieldComp_44kHz",
            "P0003_FreeFieldComp_44kHz",
        ],
        rate_hz: None,
        expected: [[3.97, 17.19, 3.77], [4.7, 27.05, 13.05], [6.49, 28.53, 8.88]],
    },
    Lab {
        name: "ari",
        files: ["hrtf b_nh2", "hrtf b_nh4", "hrtf b_nh5"],
        rate_hz: None,
        expected: [[3.75, 18.41, 1.44], [3.91, 26.37, 4.7], [6.02, 30.44, 4.54]],
    },
];

/// The processing adds an echo after three samples, of `echo` times the direction's height.
fn cues(lab: &Lab, file: usize, echo: f64) -> Cues {
    let labs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/labs");
    let file = SofaFile::open(labs.join(lab.name).join(lab.files[file]).with_extension("sofa"));
    let file = file.unwrap();
    let Data::Responses(measured) = file.read_all().unwrap() else { panic!("no responses") };
    let directions: Vec<_> = file.header().sources.iter().map(|at| at.unwrap().direction).collect();
    let gains = Array3::from_shape_fn((directions.len(), 1, 1), |(row, ..)| {
        echo * directions[row].vector()[2]
    });
    let mut samples = measured.clone();
    samples
        .slice_mut(s![.., .., 3..])
        .scaled_add(1.0, &(&measured.slice(s![.., .., ..-3]) * &gains));
    let rate_hz = lab.rate_hz.or(file.header().rate_hz).unwrap();
    Cues::of(&Measurements::new(samples, &directions, rate_hz).check().unwrap()).unwrap()
}

#[test]
#[ignore = "needs the shared data beside the repository"]
fn own_processed_and_other_ears_give_the_reference_errors() {
    for lab in &LABS {
        let mut found = [[0.0; 3]; 3];
        for file in 0..2 {
            let heard = [cues(lab, file, 0.0), cues(lab, file, 0.6), cues(lab, file + 1, 0.0)];
            let listener = Listener::new(&heard[0]).unwrap();
            for (mean, ears) in found.iter_mut().zip(&heard) {
                let errors = listener.localise(ears, 0).unwrap();
                mean[0] += errors.lateral_rms_deg / 2.0;
                mean[1] += errors.polar_rms_deg / 2.0;
                mean[2] += errors.quadrant_errors_percent / 2.0;
            }
        }
        for (found, expected) in found.iter().zip(lab.expected) {
            // The two draw different targets and noise, and interpolate differently.
            let tolerances = [0.75, 3.0, 1.5 + 0.15 * expected[2]];
            let agrees = (0..3).all(|n| (found[n] - expected[n]).abs() < tolerances[n]);
            assert!(agrees, "{}: found {found:.2?}, expected {expected:?}", lab.name);
        }
    }
}
