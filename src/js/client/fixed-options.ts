/** The options of node-redis and ioredis that are accepted only with the values that describe what feedwire does. */
export interface FixedOptions {
  RESP?: 2 | undefined
  autoResendUnfulfilledCommands?: false | undefined
  autoResubscribe?: boolean | undefined
  commandQueue?: true | undefined
  commandTimeoutIncludesOfflineQueue?: true | undefined
  disableClientInfo?: true | undefined
  disconnectTimeout?: 0 | undefined
  emitInvalidate?: false | undefined
  enableAutoPipelining?: true | undefined
  failoverDetector?: true | undefined
  maintNotifications?: 'disabled' | 'auto' | undefined
  minimizeConnections?: true | undefined
  noDelay?: true | undefined
  offlineQueue?: true | undefined
  protocol?: 2 | undefined
  retryDelayOnMoved?: 0 | undefined
  role?: 'master' | undefined
  scaleReads?: 'master' | undefined
  shardedSubscribers?: false | undefined
  showFriendlyErrorStack?: false | undefined
}

/** The same within node-redis's `socket`. */
export interface FixedSocketOptions {
  allowHalfOpen?: false | undefined
  autoSelectFamily?: true | undefined
  autoSelectFamilyAttemptTimeout?: 250 | undefined
  noDelay?: true | undefined
  timeout?: 0 | undefined
}
