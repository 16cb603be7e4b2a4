//! The options of node-redis 6 and ioredis 6 that feedwire cannot vary.
//! docs/internals/peer-options.md lists them too.

use crate::options::Fixed;

const NEVER: &[&str] = &[];
const TRUE: &[&str] = &["true"];
const FALSE: &[&str] = &["false"];

const PRIMARIES_ONLY: &str = "Leave it out: every command goes to a primary.";
const FIXED_SHAPES: &str = "Leave it out, and convert the replies that you need in another shape.";
const RESP2_ONLY: &str =
    "Leave it out: typed commands have the peers' default shapes, and sendCommand has RESP2's.";
const NO_EXTENSIONS: &str = "Leave it out, and send such commands with sendCommand.";
const SYSTEM_RESOLVER: &str =
    "Leave it out: the system resolves names. natMap can redirect a node's address.";
const ALWAYS_GATHERED: &str =
    "Leave it out: the commands of one turn of the event loop are always sent together.";
const ONE_TIMEOUT: &str = "Use commandTimeout, which also replaces a connection that has gone silent.";
const OWN_BLOCKING: &str = "Leave it out: a blocking command fails commandTimeout after its own time is up.";
const NO_CACHE: &str = "Leave it out: replies are not cached.";
const NO_PUB_SUB: &str = "Leave it out, and use another library to subscribe to channels.";
const NO_MAINTENANCE: &str =
    "Leave it out: maintenance notifications need RESP3. Raise commandTimeout instead.";
const OWN_REDIRECTS: &str = "Leave it out: redirects and failovers are followed for up to commandTimeout.";
const OWN_REFRESH: &str =
    "Leave it out: slots are read again on a redirect or a failure, and every 30 seconds.";
const OWN_CLIENT_INFO: &str = "Use connectionName: no library name is sent.";
const ONE_STRATEGY: &str = "Use retryStrategy, which also covers the search for the primary.";

pub const CLIENT: &[Fixed] = &[
    ("Connector", NEVER, "Give url, sentinels or cluster."),
    ("RESP", &["2"], RESP2_ONLY),
    ("autoPipeliningIgnoredCommands", &["[]"], ALWAYS_GATHERED),
    ("autoResendUnfulfilledCommands", FALSE, "Leave it out: only what is harmless to repeat is sent again."),
    // Either holds, since there are no subscriptions.
    ("autoResubscribe", &["true", "false"], NO_PUB_SUB),
    ("blockingTimeout", NEVER, OWN_BLOCKING),
    ("blockingTimeoutGrace", NEVER, OWN_BLOCKING),
    ("cacheTypeMapping", NEVER, NO_CACHE),
    ("clientInfoTag", NEVER, OWN_CLIENT_INFO),
    ("clientSideCache", NEVER, NO_CACHE),
    (
        "clusterNodeRetryStrategy",
        NEVER,
        "Leave it out: a master is tried again until it is back or replaced.",
    ),
    ("commandOptions", &["{}"], "Use commandTimeout for its timeout, and leave out the rest."),
    ("commandQueue", TRUE, "Use enableOfflineQueue."),
    ("commandTimeoutIncludesOfflineQueue", TRUE, "Leave it out, and raise commandTimeout."),
    ("credentialsProvider", NEVER, "Give one of type 'async-credentials-provider', or a password function."),
    ("disableClientInfo", TRUE, OWN_CLIENT_INFO),
    ("disconnectTimeout", &["0"], "Use close({ timeout }). disconnect() does not wait."),
    ("dnsLookup", NEVER, SYSTEM_RESOLVER),
    ("emitInvalidate", FALSE, NO_CACHE),
    ("enableAutoPipelining", TRUE, ALWAYS_GATHERED),
    (
        "failoverDetector",
        TRUE,
        "Leave it out: the client always follows the primary that the Sentinels name.",
    ),
    ("functions", &["{}"], NO_EXTENSIONS),
    ("himportFieldsets", &["[]"], NO_EXTENSIONS),
    ("himportRegistry", NEVER, NO_EXTENSIONS),
    ("maintEndpointType", NEVER, NO_MAINTENANCE),
    ("maintNotifications", &["disabled", "auto"], NO_MAINTENANCE),
    ("maintRelaxedCommandTimeout", NEVER, NO_MAINTENANCE),
    ("maintRelaxedSocketTimeout", NEVER, NO_MAINTENANCE),
    ("maxCommandRedirections", NEVER, OWN_REDIRECTS),
    (
        "maxLoadingRetryTime",
        NEVER,
        "Use retryStrategy, which also paces the wait for a server that is loading.",
    ),
    ("maxRedirections", NEVER, OWN_REDIRECTS),
    ("metrics", NEVER, "Use client.metrics(), or feedwire/otel."),
    ("minimizeConnections", TRUE, "Leave it out: a node is connected to when it is first needed."),
    ("modules", &["{}"], NO_EXTENSIONS),
    ("monitor", FALSE, "Use redis-cli monitor."),
    ("noDelay", TRUE, ALWAYS_GATHERED),
    ("offlineQueue", TRUE, "Use enableOfflineQueue."),
    ("preferredSlaves", NEVER, PRIMARIES_ONLY),
    ("protocol", &["2"], RESP2_ONLY),
    ("readOnly", FALSE, PRIMARIES_ONLY),
    ("readonly", FALSE, PRIMARIES_ONLY),
    ("reconnectOnError", NEVER, "Leave it out: the client reconnects on READONLY by itself."),
    ("replyMapping", &["legacy"], FIXED_SHAPES),
    ("resolveSrv", NEVER, SYSTEM_RESOLVER),
    ("retryDelayOnClusterDown", NEVER, OWN_REDIRECTS),
    ("retryDelayOnFailover", NEVER, OWN_REDIRECTS),
    ("retryDelayOnMoved", &["0"], OWN_REDIRECTS),
    ("retryDelayOnTryAgain", NEVER, OWN_REDIRECTS),
    ("role", &["master"], PRIMARIES_ONLY),
    ("scaleReads", &["master"], PRIMARIES_ONLY),
    ("scripts", &["{}"], "Use defineCommand."),
    ("sentinelCommandTimeout", NEVER, "Leave it out: a Sentinel gets half of commandTimeout."),
    ("sentinelMaxConnections", NEVER, "Leave it out: one connection to a Sentinel is kept."),
    ("sentinelReconnectStrategy", NEVER, ONE_STRATEGY),
    ("sentinelRetryStrategy", NEVER, ONE_STRATEGY),
    ("shardedSubscriberHealthCheckInterval", NEVER, NO_PUB_SUB),
    ("shardedSubscribers", FALSE, NO_PUB_SUB),
    ("showFriendlyErrorStack", FALSE, "Leave it out, and go by an error's code and message."),
    ("slotsRefreshInterval", NEVER, OWN_REFRESH),
    ("slotsRefreshTimeout", NEVER, OWN_REFRESH),
    ("socketTimeout", NEVER, ONE_TIMEOUT),
    ("stringNumbers", FALSE, FIXED_SHAPES),
    ("subscriberNodeRole", NEVER, NO_PUB_SUB),
    ("topologyRefreshOnReconnectionAttemptStrategy", NEVER, OWN_REFRESH),
    ("useReplicas", FALSE, PRIMARIES_ONLY),
    ("useSRVRecords", FALSE, "List the nodes' addresses in cluster."),
    // JavaScript takes these out where they are functions.
    ("clusterRetryStrategy", NEVER, "Give a function, beside cluster."),
    ("retryStrategy", NEVER, "Give a function that returns the pause in milliseconds."),
];

#[cfg(feature = "network")]
const SYSTEM_ROUTES: &str = "Leave it out: the system chooses how to reach the server.";

/// node-redis hands its `socket` to Node's `net.connect`.
#[cfg(feature = "network")]
pub const SOCKET: &[Fixed] = &[
    ("allowHalfOpen", FALSE, "Leave it out: a connection that the server has ended is replaced."),
    ("autoSelectFamily", TRUE, "Use family to keep to one IP version."),
    (
        "autoSelectFamilyAttemptTimeout",
        &["250"],
        "Leave it out: each of a host's addresses gets a head start of 250 ms.",
    ),
    ("blockList", NEVER, SYSTEM_ROUTES),
    ("fd", NEVER, "Give host and port, or path."),
    ("hints", NEVER, SYSTEM_RESOLVER),
    ("localAddress", NEVER, SYSTEM_ROUTES),
    ("localPort", NEVER, SYSTEM_ROUTES),
    ("lookup", NEVER, SYSTEM_RESOLVER),
    ("noDelay", TRUE, ALWAYS_GATHERED),
    (
        "reconnectStrategy",
        NEVER,
        "Give false, milliseconds or a function, in the socket of the client or of its defaults.",
    ),
    ("signal", NEVER, "Call disconnect() when it aborts."),
    ("socketTimeout", NEVER, ONE_TIMEOUT),
    ("timeout", &["0"], ONE_TIMEOUT),
];
