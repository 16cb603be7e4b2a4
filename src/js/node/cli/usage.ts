export const USAGE = `Usage: feedwire <command> [options]

Jobs:
  queues                          The names of all queues
  job stats                       For each kind of job, how many are in each state
  job list                        Jobs in every state. Takes --limit and --offset <n>
      --state <state>               Only one state; or dead, for those whose onFailure or undo failed
  job show <id>                   A job's state, input, progress, result and steps
  job cancel <id>                 Cancel a job, also while it runs
  job retry <id>                  Run a failed job again, or a delayed or retrying one now
  job replay <id>                 Run a job's failed onFailure or undo again
  job send <id> <signal> [json]   Send a signal to a job's step.waitFor
  job pause, job resume           Have workers start nothing more; end that
  --queue <name>                  Needed for stats, list, pause and resume if there are several
  --name <name>                   The kind of job. Needed if several kinds have the id

Streams:
  streams                         The names of all streams
  stats <stream>                  Length, timers, and each group's figures
      --watch                       Redraw every second, until Ctrl-C
  list <stream>                   A group's running, retrying, held and dead entries
      --state <state>               Only one of those, or the unread ones
      --limit <n>                   At most n of each state; 100 by default, and all with --json
      --after <id>                  Only those after this id
  explain <stream> <id>           Where an entry stands, and what keeps it from starting
  retry <stream> [id...]          Run waiting retries now; all of them if no id is given
  pause <stream>                  Have the group's consumers start nothing more
  resume <stream>                 End a pause
  seek <stream> <to> --yes        Read on after an id, from a time, from 0 or from $
  destroy <stream> --yes          Delete the group, with its retries and dead letters
  timers <stream>                 Waiting timers, soonest first. Takes --limit and --after <key>
  schedules <stream>              Schedules, with their next ticks
  tail <stream>                   Print entries as they arrive, until Ctrl-C
      --from <id>                   Start after this id; 0 is the beginning
      --limit <n>                   Stop after n entries
  dead list <stream>              Dead letters, oldest first
      --limit <n>                   At most n; all by default
      --after <id>                  Only those after this id
  dead replay <stream> [id...]    Run dead letters again; all of them if no id is given
  dead purge <stream> [id...]     Delete dead letters; all of them needs --yes
  trim <stream>                   Remove the entries that every group has finished

Feed stores, as JSON Lines. A URL may also be Cassandra's:
  feed export [file]              Write every row to the file, or to standard output
      --user <id>                   Only this user, and what they wrote and did
  feed import [file]              Read rows from the file, or from standard input
      --strict                      Refuse the names that a strict store would
      --allow-any-date              Take numbers as milliseconds, also if they look like seconds
  feed copy <from-url> <to-url>   Export one store into another, which must be empty
      --resume                      Go on with a copy that broke off
      --from-prefix, --from-store-prefix, --to-prefix, --to-store-prefix <text>
  --store-prefix <text>           For export and import: the store's prefix, if not feed:
  --skip-unsupported              For import and copy: skip rows that the back end cannot hold

Options:
  --url <url>       The server. Default: REDIS_URL, or else redis://localhost:6379
  --cluster         The URL is that of a Cluster node
  --prefix <text>   The application's keyPrefix
  --group <name>    For commands on one group. Needed if the stream has several groups
  --json            Print JSON; tail prints one object on each line
  --help            Print this

Exit codes: 0 done, 1 failed, 2 wrong usage.`
