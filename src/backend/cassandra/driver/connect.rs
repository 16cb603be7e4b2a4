//! Opens a session, and sees to the data centre and the keyspace.

use std::collections::BTreeSet;
use std::time::Duration;

use scylla::client::execution_profile::ExecutionProfile;
use scylla::client::session::Session;
use scylla::client::session_builder::SessionBuilder;
use scylla::statement::{Consistency, SerialConsistency, Statement};

use super::errors::{Access, connection_failure, failure, unreachable};
use super::values;
use crate::backend::cassandra::Settings;
use crate::backend::cassandra::settings::Level;
use crate::backend::tls;
use crate::clock::Clock;
use crate::error::{Error, Result};

const ONE_COPY: &str = "{'class': 'SimpleStrategy', 'replication_factor': 1}";
/// A schema change is written to disk and agreed by all nodes, so it takes far longer than a query.
const MIN_SCHEMA_TIMEOUT: Duration = Duration::from_secs(60);

pub fn levels(level: Level) -> (Consistency, SerialConsistency) {
    match level {
        Level::LocalQuorum => (Consistency::LocalQuorum, SerialConsistency::LocalSerial),
        Level::Quorum => (Consistency::Quorum, SerialConsistency::Serial),
        Level::All => (Consistency::All, SerialConsistency::Serial),
    }
}

pub async fn session(settings: &Settings, clock: &Clock) -> Result<Session> {
    let address = format!("Cassandra at {}", settings.contact_points.join(", "));
    let builder = builder(settings)?;
    let open = async {
        let session = builder.build().await.map_err(|cause| connection_failure(&address, cause))?;
        check_data_center(&session, settings.local_data_center.as_deref())?;
        let cql = "SELECT keyspace_name AS name FROM system_schema.keyspaces WHERE keyspace_name = ?";
        let has_keyspace = !names(&session, cql, &[&settings.keyspace]).await?.is_empty();
        Ok((session, has_keyspace))
    };
    let too_slow = || unreachable(&address, format!("no answer within {:?}", settings.timeout));
    let (session, has_keyspace) = clock.timeout(settings.timeout, open).await.ok_or_else(too_slow)??;
    if !has_keyspace {
        create_keyspace(&session, settings).await?;
    }
    Ok(session)
}

fn builder(settings: &Settings) -> Result<SessionBuilder> {
    let (consistency, serial) = levels(settings.consistency);
    let profile = ExecutionProfile::builder()
        .consistency(consistency)
        .serial_consistency(Some(serial))
        .request_timeout(Some(settings.timeout));
    let mut builder = SessionBuilder::new()
        .known_nodes(&settings.contact_points)
        // Half, which leaves time for the next contact point when one is silent.
        .connection_timeout(settings.timeout / 2)
        .default_execution_profile_handle(profile.build().into_handle())
        // Routing by token needs only the keyspace's replication.
        .keyspaces_to_fetch([&settings.keyspace])
        .fetch_full_schema_metadata(false)
        .tls_context(tls::read(settings.tls.clone())?.map(|tls| tls.config));
    if let Some((username, password)) = &settings.credentials {
        builder = builder.user(username, password);
    }
    if let Some(name) = &settings.local_data_center {
        builder = builder.prefer_datacenter(name.clone());
    }
    Ok(builder)
}

/// A local quorum means nothing unless all queries go to the same data centre.
fn check_data_center(session: &Session, chosen: Option<&str>) -> Result<()> {
    let cluster = session.get_cluster_state();
    let known: BTreeSet<_> =
        cluster.get_nodes_info().iter().filter_map(|node| node.datacenter.as_deref()).collect();
    let cause = match chosen {
        Some(name) if !known.contains(name) => "The cluster has no data centre of the given name",
        None if known.len() > 1 => "The cluster has several data centres",
        _ => return Ok(()),
    };
    let names = Vec::from_iter(known).join(", ");
    Err(Error::invalid_option(format!("{cause}. Set cassandra.localDataCenter to one of: {names}.")))
}

async fn create_keyspace(session: &Session, settings: &Settings) -> Result<()> {
    let keyspace = &settings.keyspace;
    let is_one_node = session.get_cluster_state().get_nodes_info().len() == 1;
    let Some(replication) = settings.replication.as_deref().or(is_one_node.then_some(ONE_COPY)) else {
        return Err(Error::invalid_option(format!(
            "The keyspace {keyspace} does not exist. Create it, or give cassandra.replication."
        )));
    };
    let cql = format!("CREATE KEYSPACE IF NOT EXISTS \"{keyspace}\" WITH replication = {replication}");
    change_schema(session, cql, settings.timeout).await
}

pub async fn change_schema(session: &Session, cql: String, timeout: Duration) -> Result<()> {
    let mut statement = Statement::new(cql);
    statement.set_request_timeout(Some(timeout.max(MIN_SCHEMA_TIMEOUT)));
    session.query_unpaged(statement, ()).await.map(drop).map_err(|cause| failure(cause, Access::Write))
}

/// Reads the column `name` from a table in `system_schema`.
pub async fn names(session: &Session, cql: &str, key: &[&str]) -> Result<Vec<String>> {
    let result = session.query_unpaged(cql, key).await.map_err(|cause| failure(cause, Access::Read))?;
    values::rows(result)?.into_iter().map(|mut row| row.text("name")).collect()
}
