//! The journal on a temporary folder.

use faultd_proto::v1::{Outcome, State};
use tempfile::TempDir;

use super::*;

const HISTORY: History = History {
    count: 2,
    age: Duration::from_secs(3600),
};

fn live(uid: &str) -> Row {
    let record = Experiment {
        uid: uid.into(),
        state: State::Active.into(),
        ..Default::default()
    };
    Row {
        record,
        digest: vec![1],
        custody: Some("{}".into()),
    }
}

fn ended(uid: &str, outcome: Outcome) -> Row {
    let mut row = live(uid);
    row.record.set_state(State::Ended);
    row.record.set_outcome(outcome);
    row.custody = None;
    row
}

fn new_journal() -> (TempDir, Journal) {
    let folder = TempDir::new().unwrap();
    let (journal, _) = Journal::open(folder.path(), HISTORY).unwrap();
    (folder, journal)
}

#[tokio::test]
async fn the_next_process_inherits_what_is_live_and_the_halt() {
    let (folder, journal) = new_journal();
    journal.write(Change::Begin(live("a"))).await.unwrap();
    journal
        .write(Change::Update(ended("b", Outcome::Expired)))
        .await
        .unwrap();
    journal
        .write(Change::Halt(Some("why".into())))
        .await
        .unwrap();
    let inherited = preview(folder.path()).unwrap();
    let uids: Vec<_> = inherited.live.iter().map(|row| &row.record.uid).collect();
    assert_eq!(uids, ["a"]);
    assert_eq!(inherited.halt.as_deref(), Some("why"));
}

#[tokio::test]
async fn an_ending_is_final_and_outlasts_pruning() {
    let (_folder, journal) = new_journal();
    for uid in ["a", "b", "c"] {
        journal
            .write(Change::Update(ended(uid, Outcome::Expired)))
            .await
            .unwrap();
    }
    journal.flush().await.unwrap();
    for (uid, is_pruned) in [("a", true), ("c", false)] {
        journal.write(Change::Begin(live(uid))).await.unwrap();
        let row = journal.find(uid).await.unwrap().unwrap();
        assert_eq!(row.record.outcome(), Outcome::Expired);
        assert_eq!(row.record.pruned, is_pruned);
        assert_eq!(row.digest, [1]);
    }
}

#[tokio::test]
async fn pages_run_from_the_newest_record() {
    let (_folder, journal) = new_journal();
    for uid in ["a", "b", "c"] {
        journal.write(Change::Begin(live(uid))).await.unwrap();
    }
    let mut request = ListExperimentsRequest {
        page_size: 2,
        ..Default::default()
    };
    for expected in [&["c", "b"][..], &["a"]] {
        let page = journal
            .list(request.clone(), BTreeMap::new())
            .await
            .unwrap();
        let uids: Vec<_> = page.experiments.iter().map(|record| &record.uid).collect();
        assert_eq!(uids, expected);
        request.page_token = page.next_page_token;
    }
    assert_eq!(request.page_token, "");
}

/// A starting agent reads the journal before it migrates it, so this must work on every format.
#[test]
fn the_released_journal_is_previewed_unmigrated_and_its_rows_are_kept_whole() {
    let folder = TempDir::new().unwrap();
    std::fs::copy(
        "../tests/fixtures/journal-0.1.0.db",
        folder.path().join(FILE),
    )
    .unwrap();
    let rows = preview(folder.path()).unwrap().live;
    assert_eq!(rows.len(), 14);
    for row in rows {
        let entry = crate::engine::Entry::<faultd_primitives::Plan>::from_row(row.clone()).unwrap();
        let again = entry.to_row().unwrap();
        assert_eq!(again.record, row.record);
        assert_eq!(again.custody, row.custody);
    }
}

#[tokio::test]
async fn a_halts_owner_is_stored_and_speaks_for_that_halt_alone() {
    let (folder, journal) = new_journal();
    journal.set_halt_owner("first".into(), "operator".into());
    journal.flush().await.unwrap();
    let copy = TempDir::new().unwrap();
    std::fs::copy(folder.path().join(FILE), copy.path().join(FILE)).unwrap();
    let (reopened, _) = Journal::open(copy.path(), HISTORY).unwrap();
    assert_eq!(reopened.halt_owner("first"), "operator");
    assert_eq!(reopened.halt_owner("second"), "");
}

#[tokio::test]
async fn a_journal_that_has_lost_a_file_takes_nothing_new() {
    for name in ["journal.db", "journal.db-wal"] {
        let (folder, journal) = new_journal();
        let file = folder.path().join(name);
        let aside = folder.path().join("aside");
        journal.write(Change::Begin(live("a"))).await.unwrap();
        std::fs::rename(&file, &aside).unwrap();

        let refusal = journal.write(Change::Begin(live("b"))).await.unwrap_err();
        assert!(refusal.message.contains("deleted or moved"), "{refusal}");
        assert!(journal.find("b").await.unwrap().is_none());
        journal
            .write(Change::Update(ended("a", Outcome::Expired)))
            .await
            .unwrap_err();

        std::fs::rename(&aside, &file).unwrap();
        journal.write(Change::Begin(live("b"))).await.unwrap();
        assert_eq!(live_uids(folder.path()), ["b"]);
    }
}

#[test]
fn a_plan_of_a_newer_release_is_not_taken_for_damage() {
    let advice = |custody: &str| {
        let row = Row {
            custody: Some(custody.into()),
            ..live("a")
        };
        let error = crate::engine::Entry::<faultd_primitives::Plan>::from_row(row).unwrap_err();
        unusable(Path::new("/state"), error).to_string()
    };
    let newer = advice(r#"{"plan": {"uid": "a", "boot_id": "b", "action": {"teleport": {}}}}"#);
    assert!(newer.contains("a newer release"), "{newer}");
    assert!(!newer.contains("move the state folder"), "{newer}");
    assert!(advice(r#"{"plan": {"ui"#).contains("move the state folder"));
}
