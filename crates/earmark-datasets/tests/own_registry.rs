//! Registries as a lab would write them by hand.

use earmark_datasets::{Registry, Role, Rule};

const SMALLEST: &str = r#"
[[dataset]]
id = "ours"
name = "Our lab"
variants = [{ files = "hrir {id}.sofa" }]
"#;

#[test]
fn without_a_list_any_word_is_an_id() {
    let text =
        format!("{SMALLEST}dummy_heads = {{ KU_100 = 'KU 100' }}\nsame_person = {{ ab2 = 'AB' }}");
    let registry: Registry = text.parse().unwrap();
    assert_eq!(registry.recognise("hrir ab2 (1).sofa").unwrap().person().to_string(), "AB");
    assert!(matches!(registry.recognise("hrir_ku_100.sofa").unwrap().role(), Role::DummyHead(_)));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let registry: Registry = format!("\u{feff}{}", SMALLEST.replace('\n', "\r\n")).parse().unwrap();
    assert!(registry.recognise("hrir 3.sofa").is_some());
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    for (text, cause) in [
        (format!("{SMALLEST}dummy_head = {{ 1 = 'KEMAR' }}"), "unknown field `dummy_head`"),
        (format!("{SMALLEST}subjects = '20-1'"), "found `20-1`"),
        (format!("{SMALLEST}subjects = '1-9'\nunusable = {{ 12 = 'noisy' }}"), "subject 12"),
        (format!("{SMALLEST}same_person = {{ 3 = 2, 2 = 1 }}"), "from 3 to 2"),
        (format!("{SMALLEST}exempt_from = ['ild']"), "expected one of `level-difference`, `itd`"),
        (SMALLEST.repeat(2), "another dataset has this id"),
        (SMALLEST.replace("{id}", "*"), "holds `{id}` once"),
        (SMALLEST.replace(" }]", ", generic = true }]"), "needs a `database_name`"),
        (SMALLEST.replace(" }]", ", rate = 1 }]"), "unknown field `rate`"),
    ] {
        let message = text.parse::<Registry>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

fn load(bytes: impl AsRef<[u8]>) -> Result<Registry, String> {
    let file = tempfile::Builder::new().suffix("lab.toml").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Registry::load(Some(file.path())).map_err(|error| error.to_string())
}

#[test]
fn a_built_in_id_changes_only_the_keys_given() {
    let text = "[[dataset]]\nid = 'HUTUBS'\nrate_hz = 48000\nradius_m = 1\nmirrored = true";
    let registry = load(text).unwrap();
    let file = registry.recognise("pp88_HRIRs_measured.sofa").unwrap();
    assert_eq!((file.dataset.id.as_str(), file.person().to_string()), ("hutubs", "22".into()));
    assert_eq!(file.true_rate_hz(44_100.0), 48_000.0);
    assert_eq!((file.radius_m(), file.mirrored()), (Some(1.0), Some(true)));
    assert_eq!(registry.datasets().len(), Registry::builtin().datasets().len());
}

#[test]
fn a_dataset_is_exempt_only_from_the_rules_that_it_names() {
    use Rule::{Axes, Duplicates, Itd, LabDistance, LevelDifference, Smoothness, Symmetry};
    let text = format!("{SMALLEST}exempt_from = ['symmetry', 'smoothness', 'lab-distance']");
    let registry = load(text).unwrap();
    let exempt = registry.datasets().iter().filter(|dataset| !dataset.exempt_from.is_empty());
    assert_eq!(
        Vec::from_iter(exempt.map(|dataset| (dataset.id.as_str(), dataset.exempt_from.clone()))),
        [
            ("chedar", vec![Duplicates]),
            ("widespread", vec![LevelDifference, Itd, Axes, Duplicates]),
            ("ours", vec![Symmetry, Smoothness, LabDistance]),
        ]
    );
}

#[test]
fn a_users_dataset_wins_a_name_unless_a_public_one_fits_better() {
    let registry = load(SMALLEST.replace("hrir ", "")).unwrap();
    let dataset = |name| registry.recognise(name).unwrap().dataset.id.as_str();
    assert_eq!(["MRT01.sofa", "pp1_HRIRs_measured.sofa"].map(dataset), ["ours", "hutubs"]);
}

#[test]
fn a_files_mistakes_are_named_with_file_and_line() {
    for (text, cause) in [
        (format!("{SMALLEST}radius = 1"), "line 6"),
        (format!("{SMALLEST}rate_hz = 44.1"), "line 2, dataset `ours`: expected `rate_hz`"),
        (format!("{SMALLEST}digests = 'abc123 hrir 1.sofa'"), "found `abc123 hrir 1.sofa`"),
        (format!("{SMALLEST}digests = '../hrir 1.sofa'"), "found `../hrir 1.sofa`"),
        (format!("{SMALLEST}addresses = ['http://localhost/data/']"), "ends in `/{file}`"),
        (format!("{SMALLEST}addresses = ['http://localhost/a.zip#../b']"), "`.zip#LABEL`"),
        (SMALLEST.replace("\"ours\"", "'../ours'"), "expected an `id`"),
        ("[[dataset]]\nid = 'hutub'".to_owned(), "the `id` of a built-in dataset"),
        ("#".repeat(8_000_001), "over 8 MB"),
    ] {
        let message = load(text).unwrap_err();
        assert!(message.contains("lab.toml") && message.contains(cause), "{message}");
    }
    assert!(load(b"\xff\xfe[\0").unwrap_err().contains("UTF-8"));
}
