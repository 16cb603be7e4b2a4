// Generated from src/js by `npm run types`.

import type { Readable } from 'node:stream';
import type { Transform } from 'node:stream';
import type { Writable } from 'node:stream';

export declare type ActiveJobState = 'delayed' | 'waiting' | 'running' | 'retrying' | 'sleeping';

export declare interface AddJobOptions {
    /**
     * Prevents repeats: while a job with this id has not ended, `ifExists` decides what happens. It may have up to 512
     * bytes. By default one is generated.
     */
    id?: string | number | bigint | undefined;
    /**
     * What to do if the id is taken. `'skip'`, the default, gives the existing job. `'replace'` also updates that job's
     * input, time, priority, tenant and headers, if it has not started. `'again'` does the same, and if the job has
     * started, queues one more run to follow it.
     */
    ifExists?: 'skip' | 'replace' | 'again' | undefined;
    /** Keeps the id taken for this long after the add, even if the job ends sooner. */
    dedupeFor?: Duration | undefined;
    /** Whose job it is. Tenants share the workers fairly, and `tenantConcurrency` and `tenantRateLimit` apply to each. */
    tenant?: string | number | bigint | undefined;
    /** Overrides the definition's priority. */
    priority?: JobPriority | undefined;
    /** How long the job waits before it is due. */
    delay?: Duration | undefined;
    /** When the job is due, by the server's clock: a `Date`, epoch milliseconds or ISO text with a zone. */
    at?: Date | number | string | undefined;
    /** A job that has not started this long after it was due is `expired`. */
    expiresIn?: Duration | undefined;
    /** Strings that the handler gets in its context, up to 8 KiB in all. */
    headers?: Readonly<Record<string, string>> | undefined;
}

export declare interface AddManyOptions {
    /** The message waits this long as a timer, and `add` resolves with the timer's key. If negative, it is due at once. */
    delay?: Duration | undefined;
    /** Like `delay`, but until this time on the server's clock: a `Date`, epoch milliseconds or ISO text with a zone. */
    at?: Date | number | string | undefined;
    /** Strings that the handler gets in its context, up to 8 KiB in all. A dead letter keeps them. */
    headers?: Readonly<Record<string, string>> | undefined;
}

export declare interface AddOptions extends AddManyOptions {
    /**
     * Makes the call safe to repeat: another `add` with this key adds nothing, and resolves with the first call's result.
     * It may have up to 512 bytes.
     */
    key?: string | number | bigint | undefined;
    /** How long a key is remembered. Default `'1h'`. */
    dedupeFor?: Duration | undefined;
    /** With a `key` and a time, gives the key's waiting timer this message and time. If none is waiting, it makes one. */
    replace?: boolean | undefined;
    /** Limits how far past its first `add` a timer can be pushed back by `replace`. */
    maxWait?: Duration | undefined;
}

/** Where to reach each `'host:port'` that a Cluster or a Sentinel announces. */
export declare type AddressMap = Record<string, {
    host: string;
    port: number | string;
}>;

export declare type AnyStreamToListen<T = object> = StreamToListen<T, DeliveryContext> | BatchStreamToListen<T>;

/** What a `T` is once it has been stored as JSON: a `Date`, for one, is a string. */
export declare type AsJson<T> = Json extends T ? T : T extends {
    toJSON(): infer Written;
} ? AsJson<Written> : T extends object ? {
    [Name in keyof T]: AsJson<T[Name]>;
} : T;

/** Who may see a post: everybody, the author's followers, or the members of a space. */
export declare type Audience = 'public' | 'followers' | {
    space: string;
};

declare interface AutoClaimed<Entry> {
    nextId: string;
    messages: Entry[];
    deletedMessages: string[];
}

/** Commands that are chained, and sent together by `exec`. */
export declare interface Batch<Result = unknown[]> extends ChainedMethods<Batch<Result>> {
    /** How many commands are queued. */
    readonly length: number;
    /** Queues any command. Its keys get no `keyPrefix`. */
    sendCommand(words: readonly RedisValue[]): this;
    /** node-redis's name for `sendCommand` in a batch. */
    addCommand(words: readonly RedisValue[]): this;
    /** Queues what a producer's `add` does. Its reply is the entry's id, or a timer's key. */
    add(stream: string, message: object, options?: AddOptions): this;
    /** Queues what `add` on a definition's jobs does. Its reply is the job's handle. */
    addJob<Shape extends JobShape>(definition: JobDefinition<Shape>, ...args: ValueAnd<NoInfer<Shape>['input'], [options?: AddJobOptions]>): this;
    /** Sends the queued commands, empties the batch, and resolves with the replies in order. */
    exec(): Promise<Result>;
    /** Sends the commands with no transaction around them. */
    execAsPipeline(): Promise<Result>;
}

export declare interface BatchContext {
    /** Aborts at `handlerTimeout`, when any entry's lease is lost, and when `close` stops waiting. */
    readonly signal: AbortSignal;
    /**
     * Fails one entry as if its own handler had thrown `error`, which may be a `RetryLater`. Call it before the handler
     * ends.
     */
    readonly fail: (id: string, error: unknown) => void;
}

export declare interface BatchEntry<T = Message> extends StreamMessageReply<T>, Omit<DeliveryContext, 'signal'> {
}

export declare interface BatchOptions {
    /** The most entries in a batch, up to 10,000. */
    size: number;
    /** How long a batch that is not full waits for more entries. Default 0: it starts with those that have arrived. */
    wait?: Duration | undefined;
}

export declare interface BatchStreamToListen<T = object> extends Omit<StreamToListen<T>, 'batch' | 'executable'> {
    batch: BatchOptions;
    /** The handler. When it returns, every entry that was not given to `fail` is acknowledged. If it throws, all fail. */
    executable(entries: BatchEntry<T>[], stream: string, context: BatchContext): unknown;
}

declare interface BlockingForm<Args extends unknown[], Reply> extends Form<Args, Reply> {
    readonly blocks: true;
}

declare type BlockingPopForm = Form<[
...keys: OneOrMany<RedisKey>[],
seconds: Numeric
], [
key: string,
element: string
] | null>;

/** `userId` has blocked or muted `otherId`, or undone that. Never let `otherId` learn of a mute. */
export declare interface BlockOrMuteEvent extends FeedEventBase {
    type: 'blocked' | 'unblocked' | 'muted' | 'unmuted';
    userId: string;
    otherId: string;
    /** When the mute will end by itself, in epoch milliseconds. That end has no event. */
    until?: number;
}

declare const BOTH: {
    hSetNX: CommandRow<Form<[key: RedisKey, field: RedisKey, value: RedisValue], number>>;
    hGet: CommandRow<Form<[key: RedisKey, field: RedisKey], string | null>>;
    hmGet: CommandRow<Form<[key: RedisKey, ...fields: OneOrMany<RedisValue>[]], (string | null)[]>>;
    hGetAll: CommandRow<Form<[key: RedisKey], Record<string, string>>>;
    hDel: CommandRow<Form<[key: RedisKey, ...fields: OneOrMany<RedisValue>[]], number>>;
    hExists: CommandRow<Form<[key: RedisKey, field: RedisKey], number>>;
    hLen: CommandRow<Form<[key: RedisKey], number>>;
    hKeys: CommandRow<Form<[key: RedisKey], string[]>>;
    hVals: CommandRow<Form<[key: RedisKey], string[]>>;
    hStrLen: CommandRow<Form<[key: RedisKey, field: RedisKey], number>>;
    hIncrBy: CommandRow<Form<[key: RedisKey, field: RedisKey, increment: Numeric], number>>;
    hIncrByFloat: CommandRow<Form<[key: RedisKey, field: RedisKey, increment: Numeric], string>>;
    del: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    unlink: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    exists: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    touch: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    type: CommandRow<Form<[key: RedisKey], string>>;
    rename: CommandRow<Form<[key: RedisKey, newKey: RedisKey], "OK">>;
    renameNX: CommandRow<Form<[key: RedisKey, newKey: RedisKey], number>>;
    copy: CommandRow<Form<[source: RedisKey, destination: RedisKey, options?: Optional<    {
    DB: number;
    REPLACE: boolean;
    }> | undefined], number> | Form<[source: RedisKey, destination: RedisKey, first: Keyword<"DB" | "REPLACE">, ...words: OneOrMany<RedisValue>[]], number>>;
    expire: CommandRow<Form<[key: RedisKey, seconds: Numeric, mode?: keys.ExpireMode | undefined], number>>;
    pExpire: CommandRow<Form<[key: RedisKey, ms: Numeric, mode?: keys.ExpireMode | undefined], number>>;
    expireAt: CommandRow<Form<[key: RedisKey, time: Date | Numeric, mode?: keys.ExpireMode | undefined], number>>;
    pExpireAt: CommandRow<Form<[key: RedisKey, time: Date | Numeric, mode?: keys.ExpireMode | undefined], number>>;
    persist: CommandRow<Form<[key: RedisKey], number>>;
    ttl: CommandRow<Form<[key: RedisKey], number>>;
    pTTL: CommandRow<Form<[key: RedisKey], number>>;
    expireTime: CommandRow<Form<[key: RedisKey], number>>;
    pExpireTime: CommandRow<Form<[key: RedisKey], number>>;
    sort: CommandRow<Form<[key: RedisKey, options?: Optional<    {
    BY: RedisKey;
    LIMIT: Limit;
    GET: OneOrMany<RedisKey>;
    DIRECTION: 'ASC' | 'DESC';
    ALPHA: boolean;
    }> | undefined], string[]> | Form<[key: RedisKey, first: OneOrMany<RedisValue>, ...words: OneOrMany<RedisValue>[]], unknown>>;
    lPush: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    rPush: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    lPushX: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    rPushX: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    lPop: CommandRow<lists.PopForms>;
    rPop: CommandRow<lists.PopForms>;
    lRange: CommandRow<Form<[key: RedisKey, start: Numeric, stop: Numeric], string[]>>;
    lLen: CommandRow<Form<[key: RedisKey], number>>;
    lIndex: CommandRow<Form<[key: RedisKey, index: Numeric], string | null>>;
    lSet: CommandRow<Form<[key: RedisKey, index: Numeric, element: RedisValue], "OK">>;
    lRem: CommandRow<Form<[key: RedisKey, count: Numeric, element: RedisValue], number>>;
    lTrim: CommandRow<Form<[key: RedisKey, start: Numeric, stop: Numeric], "OK">>;
    lInsert: CommandRow<Form<[key: RedisKey, where: Keyword<"AFTER" | "BEFORE">, pivot: RedisValue, element: RedisValue], number>>;
    lMove: CommandRow<Form<lists.MoveArgs, string | null>>;
    rPopLPush: CommandRow<Form<[source: RedisKey, destination: RedisKey], string | null>>;
    blMove: CommandRow<BlockingForm<[source: RedisKey, destination: RedisKey, from: lists.ListSide, to: lists.ListSide, seconds: Numeric], string | null>>;
    keys: CommandRow<Form<[pattern: RedisKey], string[]>>;
    ping: CommandRow<Form<[message?: RedisKey | undefined], string>>;
    echo: CommandRow<Form<[message: RedisValue], string>>;
    time: CommandRow<Form<[], [seconds: string, microseconds: string]>>;
    info: CommandRow<Form<string[] | [section?: string | undefined], string>>;
    dbSize: CommandRow<Form<[], number>>;
    flushDb: CommandRow<Form<[mode?: server.FlushMode | undefined], "OK">>;
    flushAll: CommandRow<Form<[mode?: server.FlushMode | undefined], "OK">>;
    publish: CommandRow<Form<[channel: RedisKey, message: RedisValue], number>>;
    call: CommandRow<Form<[name: string, ...words: OneOrMany<RedisValue>[]], unknown>>;
    eval: CommandRow<scripts.EvalForms>;
    evalSha: CommandRow<scripts.EvalForms>;
    sAdd: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], number>>;
    sRem: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], number>>;
    sMembers: CommandRow<Form<[key: RedisKey], string[]>>;
    sCard: CommandRow<Form<[key: RedisKey], number>>;
    sIsMember: CommandRow<Form<[key: RedisKey, member: RedisValue], number>>;
    smIsMember: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], number[]>>;
    sMove: CommandRow<Form<[source: RedisKey, destination: RedisKey, member: RedisValue], number>>;
    sPop: CommandRow<Form<[key: RedisKey], string | null> | Form<[key: RedisKey, count: Numeric], string[]>>;
    sRandMember: CommandRow<Form<[key: RedisKey], string | null> | Form<[key: RedisKey, count: Numeric], string[]>>;
    sInter: CommandRow<Form<OneOrMany<RedisKey>[], string[]>>;
    sUnion: CommandRow<Form<OneOrMany<RedisKey>[], string[]>>;
    sDiff: CommandRow<Form<OneOrMany<RedisKey>[], string[]>>;
    sInterStore: CommandRow<Form<[destination: RedisKey, ...keys: OneOrMany<RedisKey>[]], number>>;
    sUnionStore: CommandRow<Form<[destination: RedisKey, ...keys: OneOrMany<RedisKey>[]], number>>;
    sDiffStore: CommandRow<Form<[destination: RedisKey, ...keys: OneOrMany<RedisKey>[]], number>>;
    zRem: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], number>>;
    zCard: CommandRow<Form<[key: RedisKey], number>>;
    zCount: CommandRow<Form<sortedSets.RangeArgs, number>>;
    zLexCount: CommandRow<Form<sortedSets.RangeArgs, number>>;
    zRank: CommandRow<Form<[key: RedisKey, member: RedisValue], number | null>>;
    zRevRank: CommandRow<Form<[key: RedisKey, member: RedisValue], number | null>>;
    zRevRange: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zRemRangeByRank: CommandRow<Form<sortedSets.RangeArgs, number>>;
    zRemRangeByScore: CommandRow<Form<sortedSets.RangeArgs, number>>;
    zRemRangeByLex: CommandRow<Form<sortedSets.RangeArgs, number>>;
    xLen: CommandRow<Form<[key: RedisKey], number>>;
    xAck: CommandRow<Form<[key: RedisKey, group: RedisKey, ...ids: OneOrMany<RedisValue>[]], number>>;
    xDel: CommandRow<Form<[key: RedisKey, ...ids: OneOrMany<RedisValue>[]], number>>;
    get: CommandRow<Form<[key: RedisKey], string | null>>;
    set: CommandRow<Form<[key: RedisKey, value: RedisValue, options?: Optional<    {
    expiration: {
    type: 'EX' | 'PX' | 'EXAT' | 'PXAT';
    value: number;
    } | {
    type: 'KEEPTTL';
    } | 'KEEPTTL';
    condition: 'NX' | 'XX' | 'IFEQ' | 'IFNE' | 'IFDEQ' | 'IFDNE';
    matchValue: RedisKey;
    EX: number;
    PX: number;
    EXAT: number;
    PXAT: number;
    KEEPTTL: boolean;
    NX: boolean;
    XX: boolean;
    GET: boolean;
    }> | undefined], string | null> | Form<[key: RedisKey, value: RedisValue, ...words: strings.SetFlag[]] | [key: RedisKey, value: RedisValue, unit: Keyword<"EX" | "EXAT" | "PX" | "PXAT">, time: Numeric, ...strings.SetFlag[]] | [key: RedisKey, value: RedisValue, strings.SetFlag, unit: Keyword<"EX" | "EXAT" | "PX" | "PXAT">, time: Numeric, ...strings.SetFlag[]], string | null>>;
    setEx: CommandRow<Form<[key: RedisKey, seconds: Numeric, value: RedisValue], "OK">>;
    pSetEx: CommandRow<Form<[key: RedisKey, ms: Numeric, value: RedisValue], "OK">>;
    setNX: CommandRow<Form<[key: RedisKey, value: RedisValue], number>>;
    getSet: CommandRow<Form<[key: RedisKey, value: RedisValue], string | null>>;
    getDel: CommandRow<Form<[key: RedisKey], string | null>>;
    mGet: CommandRow<Form<OneOrMany<RedisKey>[], (string | null)[]>>;
    mSet: CommandRow<Form<RedisValue[] | [pairs: object] | [pairs: Pairs], "OK">>;
    mSetNX: CommandRow<Form<RedisValue[] | [pairs: object] | [pairs: Pairs], number>>;
    incr: CommandRow<Form<[key: RedisKey], number>>;
    incrBy: CommandRow<Form<[key: RedisKey, increment: Numeric], number>>;
    incrByFloat: CommandRow<Form<[key: RedisKey, increment: Numeric], string>>;
    decr: CommandRow<Form<[key: RedisKey], number>>;
    decrBy: CommandRow<Form<[key: RedisKey, decrement: Numeric], number>>;
    append: CommandRow<Form<[key: RedisKey, value: RedisValue], number>>;
    strLen: CommandRow<Form<[key: RedisKey], number>>;
    getRange: CommandRow<Form<[key: RedisKey, start: Numeric, end: Numeric], string>>;
    setRange: CommandRow<Form<[key: RedisKey, offset: Numeric, value: RedisValue], number>>;
};

declare const both: {
    del: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    unlink: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    exists: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    touch: CommandRow<Form<OneOrMany<RedisKey>[], number>>;
    type: CommandRow<Form<[key: RedisKey], string>>;
    rename: CommandRow<Form<[key: RedisKey, newKey: RedisKey], "OK">>;
    renameNX: CommandRow<Form<[key: RedisKey, newKey: RedisKey], number>>;
    copy: CommandRow<Form<[source: RedisKey, destination: RedisKey, options?: Optional<{
    DB: number;
    REPLACE: boolean;
    }> | undefined], number> | Form<[source: RedisKey, destination: RedisKey, first: Keyword<"DB" | "REPLACE">, ...words: OneOrMany<RedisValue>[]], number>>;
    expire: CommandRow<Form<[key: RedisKey, seconds: Numeric, mode?: ExpireMode | undefined], number>>;
    pExpire: CommandRow<Form<[key: RedisKey, ms: Numeric, mode?: ExpireMode | undefined], number>>;
    expireAt: CommandRow<Form<[key: RedisKey, time: Date | Numeric, mode?: ExpireMode | undefined], number>>;
    pExpireAt: CommandRow<Form<[key: RedisKey, time: Date | Numeric, mode?: ExpireMode | undefined], number>>;
    persist: CommandRow<Form<[key: RedisKey], number>>;
    ttl: CommandRow<Form<[key: RedisKey], number>>;
    pTTL: CommandRow<Form<[key: RedisKey], number>>;
    expireTime: CommandRow<Form<[key: RedisKey], number>>;
    pExpireTime: CommandRow<Form<[key: RedisKey], number>>;
    sort: CommandRow<Form<[key: RedisKey, options?: Optional<{
    BY: RedisKey;
    LIMIT: Limit;
    GET: OneOrMany<RedisKey>;
    DIRECTION: 'ASC' | 'DESC';
    ALPHA: boolean;
    }> | undefined], string[]> | Form<[key: RedisKey, first: OneOrMany<RedisValue>, ...words: OneOrMany<RedisValue>[]], unknown>>;
};

declare const both_2: {
    lPush: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    rPush: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    lPushX: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    rPushX: CommandRow<Form<[key: RedisKey, ...elements: OneOrMany<RedisValue>[]], number>>;
    lPop: CommandRow<PopForms>;
    rPop: CommandRow<PopForms>;
    lRange: CommandRow<Form<[key: RedisKey, start: Numeric, stop: Numeric], string[]>>;
    lLen: CommandRow<Form<[key: RedisKey], number>>;
    lIndex: CommandRow<Form<[key: RedisKey, index: Numeric], string | null>>;
    lSet: CommandRow<Form<[key: RedisKey, index: Numeric, element: RedisValue], "OK">>;
    lRem: CommandRow<Form<[key: RedisKey, count: Numeric, element: RedisValue], number>>;
    lTrim: CommandRow<Form<[key: RedisKey, start: Numeric, stop: Numeric], "OK">>;
    lInsert: CommandRow<Form<[key: RedisKey, where: Keyword<"AFTER" | "BEFORE">, pivot: RedisValue, element: RedisValue], number>>;
    lMove: CommandRow<Form<MoveArgs, string | null>>;
    rPopLPush: CommandRow<Form<[source: RedisKey, destination: RedisKey], string | null>>;
    blMove: CommandRow<BlockingForm<[source: RedisKey, destination: RedisKey, from: ListSide, to: ListSide, seconds: Numeric], string | null>>;
};

declare const both_3: {
    ping: CommandRow<Form<[message?: RedisKey | undefined], string>>;
    echo: CommandRow<Form<[message: RedisValue], string>>;
    time: CommandRow<Form<[], [seconds: string, microseconds: string]>>;
    info: CommandRow<Form<string[] | [section?: string | undefined], string>>;
    dbSize: CommandRow<Form<[], number>>;
    flushDb: CommandRow<Form<[mode?: FlushMode | undefined], "OK">>;
    flushAll: CommandRow<Form<[mode?: FlushMode | undefined], "OK">>;
    publish: CommandRow<Form<[channel: RedisKey, message: RedisValue], number>>;
    /** Any command, by its name. */
    call: CommandRow<Form<[name: string, ...words: OneOrMany<RedisValue>[]], unknown>>;
};

declare const both_4: {
    eval: CommandRow<EvalForms>;
    evalSha: CommandRow<EvalForms>;
};

declare const both_5: {
    zRem: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], number>>;
    zCard: CommandRow<Form<[key: RedisKey], number>>;
    zCount: CommandRow<Form<RangeArgs, number>>;
    zLexCount: CommandRow<Form<RangeArgs, number>>;
    zRank: CommandRow<Form<[key: RedisKey, member: RedisValue], number | null>>;
    zRevRank: CommandRow<Form<[key: RedisKey, member: RedisValue], number | null>>;
    zRevRange: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zRemRangeByRank: CommandRow<Form<RangeArgs, number>>;
    zRemRangeByScore: CommandRow<Form<RangeArgs, number>>;
    zRemRangeByLex: CommandRow<Form<RangeArgs, number>>;
};

declare const both_6: {
    get: CommandRow<Form<[key: RedisKey], string | null>>;
    set: CommandRow<Form<[key: RedisKey, value: RedisValue, options?: Optional<{
    expiration: {
    type: 'EX' | 'PX' | 'EXAT' | 'PXAT';
    value: number;
    } | {
    type: 'KEEPTTL';
    } | 'KEEPTTL';
    condition: 'NX' | 'XX' | 'IFEQ' | 'IFNE' | 'IFDEQ' | 'IFDNE';
    matchValue: RedisKey;
    EX: number;
    PX: number;
    EXAT: number;
    PXAT: number;
    KEEPTTL: boolean;
    NX: boolean;
    XX: boolean;
    GET: boolean;
    }> | undefined], string | null> | Form<[key: RedisKey, value: RedisValue, ...words: SetFlag[]] | [key: RedisKey, value: RedisValue, unit: Keyword<"EX" | "EXAT" | "PX" | "PXAT">, time: Numeric, ...SetFlag[]] | [key: RedisKey, value: RedisValue, SetFlag, unit: Keyword<"EX" | "EXAT" | "PX" | "PXAT">, time: Numeric, ...SetFlag[]], string | null>>;
    setEx: CommandRow<Form<[key: RedisKey, seconds: Numeric, value: RedisValue], "OK">>;
    pSetEx: CommandRow<Form<[key: RedisKey, ms: Numeric, value: RedisValue], "OK">>;
    setNX: CommandRow<Form<[key: RedisKey, value: RedisValue], number>>;
    getSet: CommandRow<Form<[key: RedisKey, value: RedisValue], string | null>>;
    getDel: CommandRow<Form<[key: RedisKey], string | null>>;
    mGet: CommandRow<Form<OneOrMany<RedisKey>[], (string | null)[]>>;
    mSet: CommandRow<Form<RedisValue[] | [pairs: object] | [pairs: Pairs], "OK">>;
    mSetNX: CommandRow<Form<RedisValue[] | [pairs: object] | [pairs: Pairs], number>>;
    incr: CommandRow<Form<[key: RedisKey], number>>;
    incrBy: CommandRow<Form<[key: RedisKey, increment: Numeric], number>>;
    incrByFloat: CommandRow<Form<[key: RedisKey, increment: Numeric], string>>;
    decr: CommandRow<Form<[key: RedisKey], number>>;
    decrBy: CommandRow<Form<[key: RedisKey, decrement: Numeric], number>>;
    append: CommandRow<Form<[key: RedisKey, value: RedisValue], number>>;
    strLen: CommandRow<Form<[key: RedisKey], number>>;
    getRange: CommandRow<Form<[key: RedisKey, start: Numeric, end: Numeric], string>>;
    setRange: CommandRow<Form<[key: RedisKey, offset: Numeric, value: RedisValue], number>>;
};

declare const both_7: {
    keys: CommandRow<Form<[pattern: RedisKey], string[]>>;
};

declare const both_8: {
    xLen: CommandRow<Form<[key: RedisKey], number>>;
    xAck: CommandRow<Form<[key: RedisKey, group: RedisKey, ...ids: OneOrMany<RedisValue>[]], number>>;
    xDel: CommandRow<Form<[key: RedisKey, ...ids: OneOrMany<RedisValue>[]], number>>;
};

/** Node's `Buffer` where its types are installed, and else `Uint8Array`. */
declare type Bytes = typeof globalThis extends {
    Buffer: {
        isBuffer(value: unknown): value is infer Buffer;
    };
} ? Buffer : Uint8Array;

/** These fill in what the URL leaves out. `memory+cassandra://` accepts them, and needs none. */
export declare interface CassandraOptions {
    /** More nodes to try first, each as `host` or `host:port`. */
    contactPoints?: string[] | string | undefined;
    keyspace?: string | undefined;
    username?: string | undefined;
    password?: string | undefined;
    /** Needed when the cluster has more than one. */
    localDataCenter?: string | undefined;
    /** Default `'LOCAL_QUORUM'`. */
    consistency?: 'LOCAL_QUORUM' | 'QUORUM' | 'ALL' | undefined;
    /** For creating a missing keyspace, such as `{ class: 'NetworkTopologyStrategy', dc1: 3 }`. */
    replication?: Record<string, string | number> | undefined;
    tls?: boolean | CassandraTlsOptions | undefined;
    /** How long connecting, and each query, may take. Default `'10s'`. */
    requestTimeout?: Duration | undefined;
    /** Receives background failures and warnings. By default they become process warnings, and `false` silences them. */
    logger?: Logger | false | undefined;
}

export declare interface CassandraStoreOptions extends FeedStoreOptions {
    cassandra?: CassandraOptions | undefined;
}

/** As in Node's `tls.connect`. */
export declare interface CassandraTlsOptions {
    ca?: Pem_2 | Pem_2[] | undefined;
    cert?: Pem_2 | undefined;
    key?: Pem_2 | undefined;
    /** The name in every node's certificate. Default: the node's IP address. */
    servername?: string | undefined;
    rejectUnauthorized?: boolean | undefined;
}

export declare type ChainableCommander = Batch<ReplyPairs>;

/** A batch's method for a command. */
declare type ChainedMethod<Forms, Batch> = Overloads<Forms extends Form<infer Args, unknown> ? (...args: Args) => Batch : never>;

declare type ChainedMethods<Batch> = {
    [Name in keyof CommandForms]: ChainedMethod<CommandForms[Name], Batch>;
};

declare type ClaimArgs = [key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: Numeric];

export declare interface ClientEvents extends ConnectionEvents, ProcessingEvents {
}

export declare interface ClientOptions extends TransportOptions, FixedOptions {
    /** `redis://user:password@host:port/database`, `rediss://`, `unix://` or `memory://`. Default `redis://localhost:6379`. */
    url?: string | undefined;
    /** Where and how to connect, in node-redis's form. */
    socket?: SocketOptions | undefined;
    username?: string | undefined;
    /**
     * The password, or a function that gives a short-lived token. It is called for each new connection, and an open
     * connection keeps its login.
     */
    password?: string | (() => string | Promise<string>) | undefined;
    /** node-redis's way to give a fresh login on each connect. */
    credentialsProvider?: {
        type: 'async-credentials-provider';
        credentials(): Promise<Credentials>;
    } | undefined;
    /** Some nodes of a Redis Cluster. A string may list several, with commas. */
    cluster?: string | readonly ServerAddress[] | undefined;
    /** The Sentinels that watch the primary called `name`. */
    sentinels?: string | readonly ServerAddress[] | undefined;
    /** With `sentinels`, this is the primary's name. Otherwise it is the same as `connectionName`. */
    name?: string | undefined;
    sentinelUsername?: string | undefined;
    sentinelPassword?: string | undefined;
    sentinelTLS?: boolean | TlsOptions | undefined;
    /** Accepted as in ioredis, but not needed: `tls` always applies to the primary. */
    enableTLSForSentinelMode?: boolean | undefined;
    /** `false` stops the client from discovering Sentinels that are not listed. */
    updateSentinels?: boolean | undefined;
    /** Maps the addresses that a Cluster or a Sentinel announces to ones that you can reach, as behind Docker. */
    natMap?: AddressMap | undefined;
    /** node-redis's name for `natMap`. */
    nodeAddressMap?: AddressMap | undefined;
    /** What `CLIENT LIST` shows. */
    connectionName?: string | undefined;
    /** node-redis's name for `maxQueuedCommands`. */
    commandsQueueMaxLength?: number | undefined;
    /** Allows jobs, streams, feeds and entities on a server whose `allkeys-*` policy may delete them. */
    allowEviction?: boolean | undefined;
    /** `false` makes calls fail at once while the server is down, instead of waiting for up to `commandTimeout`. */
    enableOfflineQueue?: boolean | undefined;
    /** node-redis's opposite of `enableOfflineQueue`. */
    disableOfflineQueue?: boolean | undefined;
    /** After this many failed attempts to reconnect, calls fail at once. The default, `null`, sets no limit. */
    maxRetriesPerRequest?: number | null | undefined;
    /** Gives the pause before each attempt to reconnect. With `null`, a lost connection closes the client. */
    retryStrategy?: RetryStrategy | null | undefined;
    /** ioredis's name for the `retryStrategy` of a Cluster. */
    clusterRetryStrategy?: RetryStrategy | null | undefined;
    /** `false` connects at once, and `true` at the first command. Default: `false` for `new Redis`, and otherwise `true`. */
    lazyConnect?: boolean | undefined;
    /** `false` makes calls fail with `LOADING` instead of waiting for a server to load its data. */
    enableReadyCheck?: boolean | undefined;
    /** How often the shared connection sends a PING. Default: never. */
    pingInterval?: Duration | undefined;
    /** The number of the database. Default 0. */
    database?: number | string | undefined;
    /** ioredis's name for `database`. */
    db?: number | string | undefined;
    /** Goes before every key. Names that you give to feedwire, and that handlers get, leave it out. */
    keyPrefix?: string | undefined;
    /** The consumer group of this client's consumers. */
    groupName?: string | undefined;
    /** The name of this client's consumers within their group. */
    clientName?: string | undefined;
    /** How long a call may take, waiting for a connection included. Default `'5s'`. */
    commandTimeout?: Duration | undefined;
    /** How many commands may await a reply before calls fail with `queue_full`. Default 100,000. */
    maxQueuedCommands?: number | undefined;
    /** How many bytes of commands may await a reply before calls fail with `queue_full`. Default 256 MiB. */
    maxQueuedBytes?: number | undefined;
    /** The largest reply to accept. A larger one fails its command, and those sent together with it. Default 512 MiB. */
    maxReplyBytes?: number | undefined;
    /**
     * Receives background failures, dead letters and warnings. By default they become process warnings, and `false`
     * silences them.
     */
    logger?: Logger | false | undefined;
}

/** Options or a URL, or one of ioredis's lists of arguments. */
export declare type ClientTarget = [target?: string | number | ClientOptions | undefined] | [urlOrPort: string | number | undefined, options: ClientOptions | undefined] | [port: number | string | undefined, host: string | undefined, options?: ClientOptions | undefined];

export declare interface CloseOptions {
    /** How long to wait for unfinished work. Default `'30s'`. */
    timeout?: Duration | undefined;
}

/** node-redis's options for a Cluster. `defaults` holds what the nodes share, such as the password. */
export declare interface ClusterOptions extends ClientOptions {
    rootNodes: readonly ServerAddress[];
    defaults?: ClientOptions | undefined;
}

declare type Code = "invalid_option" | "invalid_message" | "too_large" | "queue_full" | "connection_failed" | "auth_failed" | "timeout" | "outcome_unknown" | "client_closed" | "unsupported" | "server_error" | "internal_error" | "invalid_id" | "invalid_handle" | "invalid_body" | "user_exists" | "handle_taken" | "post_exists" | "self_follow" | "user_not_found" | "position_lost" | "post_not_found" | "space_not_found" | "space_exists" | "forbidden" | "invalid_cursor" | "cursor_expired" | "group_not_found" | "group_in_use" | "sink_out_of_order" | "key_not_found" | "value_changed" | "invalid_entity" | "invalid_query" | "index_missing";

/** What `defineCommand` takes. */
export declare interface CommandDefinition {
    lua: string;
    /** How many of the method's arguments are keys. Without it, its first argument says so. */
    numberOfKeys?: number | undefined;
    /** Accepted as in ioredis. The script still runs on the primary. */
    readOnly?: boolean | undefined;
}

/** `Emitter`, typed with the methods that `Commands` gets from the table. */
declare const CommandEmitter: new <Events extends { [Name in keyof Events]: unknown[]; }>() => Emitter<Events> & CommandMethods;

/** Each method's name, with the ways to call it. Of a name in both spellings, node-redis's row takes both forms. */
declare type CommandForms = {
    [Name in keyof NodeRedisRows]: FormsOf<NodeRedisRows[Name]>;
} & {
    [Name in Exclude<keyof IoredisRows, keyof NodeRedisRows>]: FormsOf<IoredisRows[Name]>;
} & {
    [Name in keyof IoredisRows as `${Name}Buffer`]: FormsInBytes<FormsOf<IoredisRows[Name]>>;
};

/** ioredis's other way to fill a batch: `[['set', 'a', '1'], ['get', 'a']]`. */
export declare type CommandList = readonly (readonly unknown[])[];

declare type CommandMethods = {
    [Name in keyof CommandForms]: Method<CommandForms[Name]>;
};

declare class CommandOptions {
    #private;
}

/** Accepted before the arguments of a blocking command, as in node-redis 4. */
export declare function commandOptions(options: {
    isolated?: true | undefined;
}): CommandOptions;

declare interface CommandRow<Forms = unknown> {
    /** Turns a method's arguments into the command's words. */
    encode(...args: unknown[]): unknown[];
    /** Turns a RESP2 reply into the method's. */
    readonly decode: ((reply: unknown) => unknown) | undefined;
    readonly flags: number;
    /** Where the reply's shape depends on the arguments: the row that answers these. */
    choose?(args: readonly unknown[]): CommandRow;
    /** Only ever a type. */
    readonly forms?: Forms;
}

/** The part of a client that node-redis and ioredis also have: Redis's own commands. */
declare abstract class Commands<Events extends {
    [Name in keyof Events]: unknown[];
}> extends Scanning<Events> {
    #private;
    /** Sends any command that has one reply. Its keys get no `keyPrefix`. */
    sendCommand<Reply = unknown>(...args: [words: readonly RedisValue[]]): Promise<Reply>;
    /** Chains commands that run with nothing between them. */
    multi(commands?: CommandList): Batch;
    /** Chains commands that are sent together. */
    pipeline(commands?: CommandList): Batch;
    /**
     * Makes a Lua script a method of this client and of its batches, as `name` and `nameBuffer`.
     * It also gives the method, typed as the caller says.
     */
    defineCommand<Args extends unknown[] = Words, Reply = unknown>(name: string, definition: CommandDefinition): (...args: Args) => Promise<Reply>;
    /** Follows a stream, with no group. It goes on after a reconnection, and ends on `close` or its signal. */
    tail<T = Message>(stream: string, options?: TailOptions): AsyncIterableIterator<StreamMessageReply<T>>;
    /** node-redis's name for `disconnect`. */
    destroy(): void;
}

export declare interface ConnectionEvents {
    connect: [];
    ready: [];
    reconnecting: [];
    error: [error: FeedwireError];
    end: [];
}

export declare interface ConsumerEvents extends ProcessingEvents {
    /** A call to the server has failed. The consumer retries it by itself. */
    error: [error: FeedwireError];
}

export declare interface ConsumerInfo {
    name: string;
    pending: number;
    idle: number;
    /** From Redis 7.2. */
    inactive: number;
}

/** `T` is the type of the messages, against which the paths in `orderBy` and `rateLimit` are checked. */
export declare interface ConsumerOptions<T = unknown> {
    /** The consumer group. It defaults to the client's `groupName`, and one of the two is required. */
    group?: string | undefined;
    /**
     * A process that restarts under the same name recovers its entries sooner. It defaults to the client's `clientName`,
     * or else to a unique name.
     */
    name?: string | undefined;
    /** How many attempts follow the first. The default is 3, or the length of `retryTime` if that is greater. */
    retries?: number | undefined;
    /**
     * The wait before each retry, as a duration, a function, or a list whose last item repeats. Default
     * `['15s', '1m', '15m']`.
     */
    retryTime?: readonly Duration[] | Duration | RetryTimeFunction | undefined;
    /**
     * Varies each wait at random by up to this share, from 0 (the default) to 1. With 0.2, a minute becomes 48 to 72
     * seconds.
     */
    retryJitter?: number | undefined;
    /** How many handlers run at once, over all streams. Default 1. */
    concurrency?: number | undefined;
    /**
     * Entries with the same value at this path run one at a time and in stream order, across the group and through
     * retries and crashes. `'account'` is short for `{ key: 'account' }`.
     */
    orderBy?: KeyPath<T> | OrderOptions<T> | undefined;
    /** Limits how often handlers start, for each stream, across the group. */
    rateLimit?: RateLimitOptions<T> | undefined;
    /** How many handlers run at once, for each stream, across the group. */
    groupConcurrency?: number | undefined;
    /**
     * How long after a consumer dies or loses its connection others take its entries over. It does not limit how long a
     * handler may run. Use one value throughout a group. Default `'30s'`.
     */
    claimAfter?: Duration | undefined;
    /** An attempt that runs longer fails, its signal aborts, and its result is ignored. By default there is no limit. */
    handlerTimeout?: Duration | undefined;
    /** How often an entry can be taken over from a dead consumer. The next time it becomes a dead letter. Default 2. */
    maxStalls?: number | undefined;
    /**
     * The most entries in one read. By default it adapts to the handlers' speed. Set it if the size of your messages can
     * suddenly grow a thousandfold.
     */
    COUNT?: number | undefined;
    /** The longest that an idle read blocks. Default `'10s'`, which is also what 0 or a larger value means. */
    BLOCK?: Duration | undefined;
    /** What the consumer removes from its streams in the background. By default, nothing. */
    retention?: RetentionOptions | undefined;
    /**
     * Makes `listen` wait for a server that is down, instead of rejecting. A lasting fault, such as a wrong password,
     * still rejects.
     */
    waitForServer?: boolean | undefined;
}

declare type CopyOptions = Optional<{
    DB: number;
    REPLACE: boolean;
}>;

/**
 * Makes a client from a URL or options, as in `createClient('redis://localhost:6379')`. The first command connects it.
 * For tests, `createClient('memory://')` needs no server.
 */
export declare function createClient(...target: ClientTarget): RedisClient;

/** A client for a Redis Cluster. It is the same as `createClient({ cluster: rootNodes, ...defaults })`. */
export declare function createCluster(options: ClusterOptions): RedisClient;

export declare interface Credentials {
    username?: string | undefined;
    password?: string | undefined;
}

/** A place in the order of posts. A `Post` is one. */
export declare interface Cursor {
    createdAt: number;
    id: string;
}

/** The `data` that a write accepts. If the store was given no type for it, any object will do. */
export declare type DataInput<Data> = Json extends Data ? Data | object : Data | AsJson<Data>;

/** The type of `data` on a store's users or posts: the one that was named, or else any JSON. */
export declare type DataOf<Types, Owner extends keyof FeedTypes> = Owner extends keyof Types ? Exclude<Types[Owner], undefined> : Json;

/** Milliseconds since the Unix epoch, a `Date`, or ISO 8601 with a zone. */
export declare type DateInput = number | string | Date;

export declare interface DeadLetter<T = Message> {
    /** The original entry's id. */
    id: string;
    message: T;
    /** The entry's headers, if it had any. */
    headers?: Readonly<Record<string, string>>;
    /**
     * The message of the last attempt's error, up to 4,096 characters. It is `'stalled'` if the entry was taken over too
     * often.
     */
    error: string;
    /** The error's stack, if it had one. */
    stack?: string;
    /** The error's causes as text, if it had any. */
    cause?: string;
    attempts: number;
    /** Epoch milliseconds, on the server's clock. */
    failedAt: number;
}

export declare interface DeadLetterPage {
    /** From 1 to 1,000. Default 100. */
    limit?: number | undefined;
    /** The id of the last letter of the page before. */
    after?: string | undefined;
}

/** The entries of one stream that one group has given up on. Get them from `client.deadLetters()`. */
export declare class DeadLetters<T = Message> {
    #private;
    /** Gives the number of dead letters. */
    count(...extra: []): Promise<number>;
    /** A page of letters, in stream order. It is short only when nothing is left. */
    list(page?: DeadLetterPage): Promise<DeadLetter<T>[]>;
    /** Delivers all letters again: to this group only, with a fresh set of retries. Gives their number. */
    replay(): Promise<number>;
    /** Delivers these letters again: to this group only, with a fresh set of retries. Gives their number. */
    replay(ids: string | readonly string[]): Promise<number>;
    /** Deletes all letters, and gives their number. */
    purge(): Promise<number>;
    /** Deletes these letters, and gives their number. */
    purge(ids: string | readonly string[]): Promise<number>;
}

/**
 * Describes a kind of job, for the processes that add it and those that run it. It opens no connection. Its types come
 * from its schemas, or are given: `defineJob<{ input: Order; output: Receipt }>({ name })`. To type `progress` or
 * `signals` beside schemas, give both: `defineJob<{ input: Order; progress: number }>({ name, input: orderSchema })`.
 */
export declare function defineJob<Types extends JobTypes = never, Input = unknown, Parsed = Input, Returned = unknown, Output = Returned>(options: JobOptions & {
    input?: JobSchema<Input, [Types] extends [never] ? Parsed : TypeIn<NoInfer<Types>, 'input'>> | undefined;
    output?: JobSchema<Returned, [Types] extends [never] ? Output : TypeIn<NoInfer<Types>, 'output'>> | undefined;
}): JobDefinition<[
Types
] extends [never] ? {
    input: Input;
    parsedInput: Parsed;
    returned: Returned;
    output: Output;
    progress: unknown;
    signals: Record<string, unknown>;
} : {
    input: TypeIn<Types, 'input'>;
    parsedInput: TypeIn<Types, 'input'>;
    returned: TypeIn<Types, 'output'>;
    output: TypeIn<Types, 'output'>;
    progress: TypeIn<Types, 'progress'>;
    signals: TypeIn<Types, 'signals', Record<string, unknown>> & object;
}>;

/** What becomes of the pending lists' references to a removed entry. From Redis 8.2. */
declare type DeletionPolicy = 'KEEPREF' | 'DELREF' | 'ACKED';

/**
 * The third argument of a stream's handler. A test that calls a handler itself can use the smaller `HandlerContext`.
 */
export declare interface DeliveryContext extends HandlerContext {
    readonly headers: Readonly<Record<string, string>>;
}

export declare interface DrainOptions {
    /** After this, the call rejects with `timeout`, and the consumer carries on. By default there is no limit. */
    timeout?: Duration | undefined;
}

/** A number of milliseconds, or text such as `'500ms'`, `'1.5s'`, `'1m'`, `'1h30m'` or `'2d'`. */
export declare type Duration = number | string;

/**
 * The familiar methods of Node's `EventEmitter`, with types, and for browsers too. An event never ends the process: an
 * `'error'` with no listener is not thrown, and a listener's own error becomes a warning. A listener runs in the
 * asynchronous context in which it was added.
 */
export declare class Emitter<Events extends {
    [Name in keyof Events]: unknown[];
}> {
    #private;
    on<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this;
    once<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this;
    off<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this;
    addListener<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this;
    removeListener<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this;
    /** As in Node, only a call with no argument removes the listeners of every event. */
    removeAllListeners(...given: [event?: keyof Events]): this;
    listenerCount(event: keyof Events): number;
    /** Accepted for compatibility. There is no limit on listeners. */
    setMaxListeners(_limit: number): this;
    emit<Name extends keyof Events>(event: Name, ...args: Events[Name]): boolean;
}

export declare interface EndedJob {
    queue: string;
    name: string;
    id: string;
    tenant: string | undefined;
}

export declare interface EntryExplanation<T = Message> extends Partial<GroupEntry<T>> {
    id: string;
    /**
     * An unfinished entry has one of the states of `list`. A finished one is `'done'` if it succeeded, `'skipped'` if it
     * was purged, removed or passed by a `seek`, and `'unknown'` if the group no longer knows which. It is `'missing'` if
     * the stream does not have it.
     */
    state: GroupPage['state'] | 'done' | 'skipped' | 'unknown' | 'missing';
    /** Under `orderBy`, the id of the earlier entry that this one waits for. */
    behind?: string;
}

/** The stable name of a failure. Later releases may add codes, and never rename one. */
export declare type ErrorCode = Code | 'stalled' | 'handler_timeout' | 'lease_lost' | 'unrecoverable' | 'retry_later' | 'job_failed' | 'job_cancelled' | 'job_expired' | 'job_not_found';

declare type EvalForms = Form<[script: RedisKey, options?: EvalOptions | undefined], unknown> | Form<[script: RedisKey, keyCount: Numeric, ...keysAndArguments: Words], unknown>;

export declare type EvalOptions = Optional<{
    keys: readonly RedisKey[];
    arguments: readonly RedisValue[];
}>;

declare type ExpireMode = Keyword<'NX' | 'XX' | 'GT' | 'LT'>;

export declare interface ExportOptions {
    /** Exports only this user, and what they wrote and did. An explicit `undefined` or `null` is refused. */
    userId?: IdInput;
}

export declare type FailedJobState = 'failed' | 'cancelled' | 'expired';

export declare interface FailureContext {
    readonly id: string;
    readonly tenant: string | undefined;
    readonly state: FailedJobState;
}

/** The optional features that a store's back end supports. Cassandra has neither. */
export declare interface FeedCapabilities {
    /** Whether the store can be opened with `events`, which `subscribe` needs. */
    readonly events: boolean;
    /** Whether `store.as` can give viewers. */
    readonly social: boolean;
}

/** The message that a consumer of a store's events stream gets. */
export declare type FeedEvent = UserEvent<'user.created'> | UserEvent<'user.updated'> | UserEvent<'user.deleted'> | UserEvent<'user.suspended'> | UserEvent<'user.unsuspended'> | FollowEvent<'followed'> | FollowEvent<'unfollowed'> | PostPublishedEvent | PostUpdatedEvent | PostDeletedEvent | PostHiddenEvent | SpaceEvent | MemberEvent | FollowEvent<'follow.requested'> | FollowEvent<'follow.withdrawn'> | FollowEvent<'follow.rejected'> | RepliedEvent | ReactionEvent | RepostEvent | BlockOrMuteEvent | TopicEvent | PrivacyEvent | NotificationEvent;

/** What every entry of a store's events stream has. */
export declare interface FeedEventBase {
    /** Unique to the change, and the same in every delivery of it. */
    id: string;
    /** The format of the event. */
    version: 1;
    /** The `prefix` of the store that changed. */
    store: string;
    /** When the change was stored, in milliseconds since the Unix epoch, on the server's clock. */
    at: number;
}

export declare interface FeedPage extends Page {
    /** Adds the user's own posts to the page. */
    includeOwn?: boolean | undefined;
}

/** Users, follows, posts and feeds. `openFeedStore` gives one. Every failure is a rejection with a `StoreError`. */
export declare class FeedStore<Types extends FeedTypes = object> {
    #private;
    readonly capabilities: FeedCapabilities;
    /** In memory only: moves the clock by which posts expire. On a client, it is that client's `advanceTime`. */
    advanceTime(by: Duration): Promise<void>;
    /**
     * Creates a user, whose id and handle must be free. `now` becomes `createdAt`, and defaults to the server's clock.
     */
    createUser(user: UserInput<DataInput<DataOf<Types, 'user'>>>, now?: number | Date, ...extra: []): Promise<User<DataOf<Types, 'user'>>>;
    getUser(id: IdInput, ...extra: []): Promise<User<DataOf<Types, 'user'>> | null>;
    /** Finds a user by handle, ignoring letter case and a leading `@`. */
    getUserByHandle(handle: string, ...extra: []): Promise<User<DataOf<Types, 'user'>> | null>;
    /** Up to 1,000 users in the order given, with `null` for each that does not exist. */
    getUsers(ids: readonly IdInput[], ...extra: []): Promise<(User<DataOf<Types, 'user'>> | null)[]>;
    /** Every user, ascending by id. */
    users(...extra: []): AsyncIterableIterator<User<DataOf<Types, 'user'>>>;
    /** Changes the given fields. A rename takes the new handle and frees the old one in one step. */
    updateUser(id: IdInput, changes: UserChanges<DataInput<DataOf<Types, 'user'>>>, ...extra: []): Promise<User<DataOf<Types, 'user'>>>;
    /** Removes the user and all that they wrote and did, and frees the handle. Gives false if there is no such user. */
    deleteUser(id: IdInput, ...extra: []): Promise<boolean>;
    /** Makes one user follow another, even a private one, and notifies nobody. It is safe to repeat. */
    follow(followerId: IdInput, followeeId: IdInput, ...extra: []): Promise<void>;
    /** Ends a follow. It is safe to repeat. */
    unfollow(followerId: IdInput, followeeId: IdInput, ...extra: []): Promise<void>;
    isFollowing(followerId: IdInput, followeeId: IdInput, ...extra: []): Promise<boolean>;
    /** The ids of those whom the user follows, ascending. */
    following(userId: IdInput, page?: IdPage): Promise<string[]>;
    /** The ids of those who follow the user, ascending. */
    followers(userId: IdInput, page?: IdPage): Promise<string[]>;
    followCounts(userId: IdInput, ...extra: []): Promise<FollowCounts>;
    /**
     * Stores a post, ignoring blocks and memberships, and notifies nobody. To publish for a user, prefer
     * `store.as(userId).publish`. `now` becomes `createdAt`, and defaults to the server's clock.
     */
    publish(post: PostInput<DataInput<DataOf<Types, 'post'>>>, now?: number | Date, ...extra: []): Promise<Post<DataOf<Types, 'post'>>>;
    /** Gives the post whoever may see it, or `null`. To answer a user, use `store.as(userId).post`. */
    getPost(id: IdInput, ...extra: []): Promise<Post<DataOf<Types, 'post'>> | null>;
    /** Up to 1,000 posts in the order given, with `null` for each that does not exist. */
    getPosts(ids: readonly IdInput[], ...extra: []): Promise<(Post<DataOf<Types, 'post'>> | null)[]>;
    /**
     * Changes the given fields and sets `editedAt`. The post keeps its place and its expiry. Gives `null` if there is no
     * such post.
     */
    updatePost(id: IdInput, changes: PostChanges<DataInput<DataOf<Types, 'post'>>>, ...extra: []): Promise<Post<DataOf<Types, 'post'>> | null>;
    /** Makes the post expire after `ttl` from now, and 0 deletes it. Gives false if there is no such post. */
    expirePost(id: IdInput, ttl: Duration, ...extra: []): Promise<boolean>;
    /** Deletes the post with its replies, reactions and reposts. Gives false if there is no such post. */
    deletePost(id: IdInput, ...extra: []): Promise<boolean>;
    /** Hides a post and its replies from everyone but its author, or brings it back. No viewer can undo this. */
    setHidden(postId: IdInput, isHidden: boolean, ...extra: []): Promise<void>;
    /** A suspended user and their posts exist for no viewer, and the user cannot write. Lifting it restores everything. */
    setSuspended(userId: IdInput, isSuspended: boolean, ...extra: []): Promise<void>;
    /** Creates a space, such as a club or a team. `now` becomes `createdAt`, and defaults to the server's clock. */
    createSpace(space: SpaceInput<DataInput<DataOf<Types, 'space'>>>, now?: number | Date, ...extra: []): Promise<Space<DataOf<Types, 'space'>>>;
    getSpace(id: IdInput, ...extra: []): Promise<Space<DataOf<Types, 'space'>> | null>;
    /** Replaces the space's `data`, and `null` removes it. Whether a space is private cannot be changed. */
    updateSpace(id: IdInput, changes: {
        data?: DataInput<DataOf<Types, 'space'>> | null | undefined;
    }, ...extra: []): Promise<Space<DataOf<Types, 'space'>>>;
    /** Removes the space with its posts and memberships. False if there is no such space. */
    deleteSpace(id: IdInput, ...extra: []): Promise<boolean>;
    /**
     * Adds a member, or changes their role. The default role is `'member'`, and an `'admin'` may hide the space's posts.
     * A user can be in 1,000 spaces.
     */
    addMember(spaceId: IdInput, userId: IdInput, options?: {
        role?: SpaceRole | undefined;
    }, ...extra: []): Promise<void>;
    /** Removes a member, whose posts stay in the space. It is safe to repeat. */
    removeMember(spaceId: IdInput, userId: IdInput, ...extra: []): Promise<void>;
    /** One author's posts, newest first. */
    postsByAuthor(authorId: IdInput, page?: Page): Promise<Post<DataOf<Types, 'post'>>[]>;
    /** The posts of those whom the user follows, newest first. A page is short only when nothing is left. */
    feed(userId: IdInput, page?: FeedPage): Promise<Post<DataOf<Types, 'post'>>[]>;
    /** Puts one of the application's own notifications in the inboxes of up to 1,000 users. */
    notify(userIds: IdInput | Iterable<IdInput>, notification: NotificationInput<Types>, ...extra: []): Promise<void>;
    /** The posts of those whom the user follows, as they are published. The store must have events. */
    subscribe(userId: IdInput, options?: SubscribeOptions): Subscription<LivePost<DataOf<Types, 'post'>>>;
    /**
     * Gives the names for an event's `topicRefs`, as they were typed. Once the event's user is deleted, it gives none.
     */
    topicsOf(event: FeedEvent): Promise<string[]>;
    /**
     * Gives a viewer, which acts and reads as this user, or a visitor for `null`. It makes no request to the server, and
     * is `unsupported` on Cassandra.
     */
    as(userId: IdInput): Viewer<Types>;
    as(userId: null): Visitor<Types>;
    as(userId: IdInput | null): Viewer<Types> | Visitor<Types>;
    /** The store's contents, in an order that `import` takes. Writers need not stop. */
    export(options?: ExportOptions): AsyncIterableIterator<Row<Types>>;
    /** Stores rows with their own dates, and makes no events. Rows that exist are left alone, so it is safe to repeat. */
    import(rows: Iterable<RowInput<Types>> | AsyncIterable<RowInput<Types>>, options?: ImportOptions): Promise<ImportResult>;
    /**
     * Ends subscriptions. Calls that have started still finish, within `timeout` if the store has a connection of its own.
     * A client that was passed to `openFeedStore` stays open.
     */
    close(options?: CloseOptions): Promise<void>;
    [Symbol.asyncDispose](): Promise<void>;
}

export declare interface FeedStoreOptions {
    /** Starts the name of each of the store's keys, after the client's `keyPrefix`. Default `'feed:'`. */
    prefix?: string | undefined;
    /**
     * `false` allows almost any id or handle, users without a handle, and posts that have `data` but no body. Default
     * true.
     */
    strict?: boolean | undefined;
    /** The most characters in a post's body, where an emoji counts as one. Default 280. */
    maxBodyLength?: number | undefined;
    /**
     * The name of a stream that gets a `FeedEvent` for each change. `subscribe` and `live` need it. The store remembers
     * it, and refuses another name later.
     */
    events?: string | undefined;
    /** Trims the events to about this many, but never removes one that a consumer group has yet to finish. */
    eventsMaxLen?: number | undefined;
    /**
     * How long finished events are kept: a minute or more, or `Infinity`. The store remembers the last value given, which
     * is `'30d'` at first.
     */
    eventsMaxAge?: Duration | undefined;
    /**
     * On a Cluster, spreads `feed` and a viewer's timelines over the masters and their replicas. A page can then lack the
     * latest writes, blocks and deletions too, by as much as a replica lags. Default false.
     */
    readFromReplicas?: boolean | undefined;
}

/** The types of a store's `data`, as in `openFeedStore<{ post: Attachment; user: Profile }>(url)`. */
export declare type FeedTypes = object & {
    post?: unknown;
    user?: unknown;
    space?: unknown;
    /** The application's own types of notification, each with the type of its `data`. */
    notifications?: object;
};

/** Every failure that feedwire reports. */
export declare class FeedwireError extends Error {
    name: string;
    readonly code: ErrorCode;
    /** Whether the same call is safe to make again, and may then succeed. */
    readonly retryable: boolean;
    constructor(code: ErrorCode, message: string, options?: {
        retryable?: boolean;
        cause?: unknown;
    });
}

/** The options of node-redis and ioredis that are accepted only with the values that describe what feedwire does. */
declare interface FixedOptions {
    RESP?: 2 | undefined;
    autoResendUnfulfilledCommands?: false | undefined;
    autoResubscribe?: boolean | undefined;
    commandQueue?: true | undefined;
    commandTimeoutIncludesOfflineQueue?: true | undefined;
    disableClientInfo?: true | undefined;
    disconnectTimeout?: 0 | undefined;
    emitInvalidate?: false | undefined;
    enableAutoPipelining?: true | undefined;
    failoverDetector?: true | undefined;
    maintNotifications?: 'disabled' | 'auto' | undefined;
    minimizeConnections?: true | undefined;
    noDelay?: true | undefined;
    offlineQueue?: true | undefined;
    protocol?: 2 | undefined;
    retryDelayOnMoved?: 0 | undefined;
    role?: 'master' | undefined;
    scaleReads?: 'master' | undefined;
    shardedSubscribers?: false | undefined;
    showFriendlyErrorStack?: false | undefined;
}

/** The same within node-redis's `socket`. */
declare interface FixedSocketOptions {
    allowHalfOpen?: false | undefined;
    autoSelectFamily?: true | undefined;
    autoSelectFamilyAttemptTimeout?: 250 | undefined;
    noDelay?: true | undefined;
    timeout?: 0 | undefined;
}

declare type FlushMode = Keyword<'ASYNC' | 'SYNC'>;

export declare interface FollowCounts {
    following: number;
    followers: number;
}

export declare interface FollowEvent<Type extends 'followed' | 'unfollowed' | `follow.${'requested' | 'withdrawn' | 'rejected'}`> extends FeedEventBase {
    type: Type;
    followerId: string;
    followeeId: string;
}

export declare interface FollowRow {
    type: 'follow';
    followerId: string;
    followeeId: string;
    /** Absent for a follow that was stored without a date, and on Cassandra. */
    createdAt?: number;
}

export declare interface FollowRowInput {
    type: 'follow';
    followerId: IdInput;
    followeeId: IdInput;
    /** A follow without one comes last in a viewer's lists. */
    createdAt?: DateInput | null | undefined;
}

export declare type FollowState = 'following' | 'requested';

/** One way to call a command, as a type: its arguments and its reply. */
declare interface Form<Args extends unknown[], Reply> {
    readonly args: Args;
    readonly reply: Reply;
}

declare type FormsInBytes<Forms> = Forms extends Form<infer Args, infer Reply> ? Form<Args, InBytes<Reply>> : never;

declare type FormsOf<Entry> = Entry extends CommandRow<infer Forms> ? Forms : never;

export declare type GetExOptions = {
    type: 'EX' | 'PX';
    value: number;
} | {
    type: 'EXAT' | 'PXAT';
    value: number | Date;
} | {
    type: 'PERSIST';
} | {
    EX: number;
} | {
    PX: number;
} | {
    EXAT: number | Date;
} | {
    PXAT: number | Date;
} | {
    PERSIST: true;
};

/** One group of one stream, for an operator. Get it from `client.group()`. It needs no consumer in this process. */
export declare class Group<T = Message> {
    #private;
    get stream(): string;
    get name(): string;
    /** A page of the entries in one state, in stream order. It is short only when nothing is left. */
    list(page: GroupPage): Promise<GroupEntry<T>[]>;
    /** Where an entry stands, and what keeps it from starting. */
    explain(id: string): Promise<EntryExplanation<T>>;
    /** Makes all waiting retries due at once. Gives their number. */
    retryNow(): Promise<number>;
    /** Makes these waiting retries due at once. Gives their number. */
    retryNow(ids: string | readonly string[]): Promise<number>;
    /** Finishes these retrying or held entries without running them. Gives their number. */
    remove(...given: [ids: string | readonly string[]]): Promise<number>;
    /**
     * Stops all of the group's consumers from starting entries, within a second. It lasts until `resume`, even through
     * restarts.
     */
    pause(...extra: []): Promise<void>;
    /** Ends a pause. */
    resume(...extra: []): Promise<void>;
    /**
     * Moves the group to just after an id, to the beginning (`'0'`), to the end (`'$'`), or to a past time. Running
     * handlers go on, and no retry or dead letter is lost. A seek forward skips the held entries that it passes.
     */
    seek(to: string | Date, ...extra: []): Promise<void>;
    /**
     * Deletes the group with its retries and dead letters. It rejects with `group_in_use` while a consumer is alive, and
     * gives false if there was nothing to delete.
     */
    destroy(...extra: []): Promise<boolean>;
}

/** Times are epoch milliseconds, on the server's clock. */
export declare interface GroupEntry<T = Message> {
    id: string;
    /** Absent only if someone has trimmed or deleted the entry. */
    message: T;
    headers?: Readonly<Record<string, string>>;
    /** How many attempts have begun, including one that is running. */
    attempts: number;
    /** The name of the consumer that has it. */
    consumer?: string;
    /** When it was added. It is present only if the id is not a time, as in a sink's stream. */
    addedAt?: number;
    /**
     * When its handler started, which is known a second or two later. A running entry without it may only have been read
     * ahead.
     */
    startedAt?: number;
    /** When a retry may run. */
    dueAt?: number;
    failedAt?: number;
    /** The error of the last attempt that failed. */
    error?: StoredError;
    /** What keeps it from starting. A list gives only `'order'` and `'rate_limit'`, for held entries. */
    reason?: 'paused' | 'rate_limit' | 'concurrency' | 'order' | 'no_consumer';
}

export declare interface GroupInfo {
    name: string;
    consumers: number;
    pending: number;
    'last-delivered-id': string;
    'entries-read': number | null;
    lag: number | null;
}

export declare interface GroupPage extends DeadLetterPage {
    /** `'running'` covers every entry that a consumer has, whether or not its handler has started. */
    state: 'unread' | 'running' | 'retrying' | 'held' | 'dead';
    /** How many entries to skip. Prefer `after`, which is faster, and stays right while entries come and go. */
    offset?: number | undefined;
}

/** Each unfinished entry is in one of the five counts, and `group.list` gives the entries of each. */
export declare interface GroupStats {
    name: string;
    /** Entries that the group has not read. */
    lag: number;
    /** False if the backlog is too long to count, in which case `lag` is a lower bound. */
    isLagExact: boolean;
    /** Entries that consumers hold now, running or prefetched. */
    pending: number;
    /** Entries that wait for another delivery: retries, replays, and those that a consumer let go. */
    retrying: number;
    /** Entries that were read under `orderBy` or a limit, and wait for their key, their rate limit or a free consumer. */
    held: number;
    dead: number;
    /** How many consumer names the group has. */
    consumers: number;
    isPaused: boolean;
    /** Milliseconds since the oldest unfinished entry was added. `null` if there is none. */
    oldestAge: number | null;
}

export declare interface HandleOptions<Shape extends JobShape = UntypedJob> {
    /** Runs at least once, on some worker, when a job ends as failed, cancelled or expired. It has retries of its own. */
    onFailure?: ((input: Shape['parsedInput'], error: Error, context: FailureContext) => unknown) | undefined;
}

export declare interface HandlerContext {
    /** 1 at first, and one more after each failure. */
    readonly attempt: number;
    /** Aborts at `handlerTimeout`, when the lease is lost, and when `close` stops waiting. */
    readonly signal: AbortSignal;
    /** The headers that the entry was added with. */
    readonly headers?: Readonly<Record<string, string>>;
    /** When a timer or a tick was due, in epoch milliseconds. */
    readonly dueAt?: number | undefined;
}

export declare interface HomeSlice<Types extends FeedTypes = object> extends Slice<PostView<Types>> {
    /** Marks the top of home when its first page was read. Pass it to `countNew`. */
    head: string;
}

/** The id of a user, a post or a space. An integer stands for its digits, and ids always come back as strings. */
export declare type IdInput = string | number | bigint;

export declare interface IdPage {
    /** The most ids to give. By default you get all of them. */
    limit?: number | undefined;
    /** Gives only the ids that sort after this one. Pass the last id of a page to get the next page. */
    after?: IdInput | undefined;
}

/** Each row counts once. */
export declare interface ImportCounts {
    added: number;
    /** Rows that were already stored, and were left alone. */
    existing: number;
    /** Rows that had expired, broke a viewer's rule, were left out by `skipUnsupported`, or needed a skipped post. */
    skipped: number;
}

export declare interface ImportOptions {
    /** Gets the counts so far, after each batch. The import waits for it, and stops if it throws. */
    onProgress?: ((counts: ImportCounts) => unknown) | undefined;
    /** Gets each skipped row, which the result then does not list. The import waits for it, and stops if it throws. */
    onSkip?: ((skipped: SkippedRow) => unknown) | undefined;
    /** Takes a number as milliseconds even if it looks like seconds, microseconds or `20190301`. */
    allowAnyDate?: boolean | undefined;
    /**
     * Skips rows that the back end cannot hold, instead of failing. After a skipped `private` or `suspended` row, it
     * skips that user's posts too, so those must come later.
     */
    skipUnsupported?: boolean | undefined;
}

export declare interface ImportResult extends ImportCounts {
    /** The skipped rows, if there are any and you gave no `onSkip`. */
    skippedRows?: SkippedRow[];
}

/** A reply with bytes for each of its strings. */
declare type InBytes<Reply> = Reply extends string ? Bytes : Reply extends object ? {
    [Key in keyof Reply]: InBytes<Reply[Key]>;
} : Reply;

declare const IOREDIS: {
    hset: CommandRow<Form<[key: RedisKey, fields: object] | [key: RedisKey, ...fields: RedisValue[]], number>>;
    hmset: CommandRow<Form<[key: RedisKey, fields: object] | [key: RedisKey, ...fields: RedisValue[]], "OK">>;
    lpos: CommandRow<Form<[key: RedisKey, element: RedisValue] | [key: RedisKey, element: RedisValue, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric], number | null> | Form<[key: RedisKey, element: RedisValue, countWord: Keyword<"COUNT">, count: Numeric] | [key: RedisKey, element: RedisValue, countWord: Keyword<"COUNT">, count: Numeric, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric, countWord: Keyword<"COUNT">, count: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric, countWord: Keyword<"COUNT">, count: Numeric, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric], number[]>>;
    blpop: CommandRow<lists.BlockingPopForm>;
    brpop: CommandRow<lists.BlockingPopForm>;
    scan: CommandRow<Form<[cursor: Numeric, ...words: Words], scans.RawPage>>;
    hscan: CommandRow<scans.RawScanForm>;
    sscan: CommandRow<scans.RawScanForm>;
    zscan: CommandRow<scans.RawScanForm>;
    script: CommandRow<Form<[action: Keyword<"LOAD">, script: RedisKey], string> | Form<[action: Keyword<"EXISTS">, ...hashes: OneOrMany<RedisValue>[]], number[]> | Form<[action: Keyword<"KILL">] | [action: Keyword<"FLUSH">, mode?: server.FlushMode | undefined], "OK">>;
    zadd: CommandRow<Form<[key: RedisKey, ...words: OneOrMany<RedisValue>[]], number>>;
    zincrby: CommandRow<Form<[key: RedisKey, increment: Numeric, member: RedisValue], string>>;
    zscore: CommandRow<Form<[key: RedisKey, member: RedisValue], string | null>>;
    zmscore: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], (string | null)[]>>;
    zrange: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrangebyscore: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrevrangebyscore: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrangebylex: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrevrangebylex: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zpopmin: CommandRow<Form<[key: RedisKey, count?: Numeric | undefined], string[]>>;
    zpopmax: CommandRow<Form<[key: RedisKey, count?: Numeric | undefined], string[]>>;
    zunionstore: CommandRow<Form<[destination: RedisKey, keyCount: Numeric, ...words: OneOrMany<RedisValue>[]], number>>;
    zinterstore: CommandRow<Form<[destination: RedisKey, keyCount: Numeric, ...words: OneOrMany<RedisValue>[]], number>>;
    xadd: CommandRow<Form<[key: RedisKey, ...words: OneOrMany<RedisValue>[]], string | null>>;
    xrange: CommandRow<streams.RangeForm>;
    xrevrange: CommandRow<streams.RangeForm>;
    xread: CommandRow<Form<[first: Keyword<"BLOCK" | "COUNT" | "STREAMS">, ...words: OneOrMany<RedisValue>[]], RawStreams | null>>;
    xreadgroup: CommandRow<Form<[groupWord: Keyword<"GROUP">, group: RedisKey, consumer: RedisKey, ...words: OneOrMany<RedisValue>[]], RawStreams<string[] | null> | null>>;
    xpending: CommandRow<Form<[key: RedisKey, group: RedisKey], RawPendingSummary> | Form<[key: RedisKey, group: RedisKey, first: RedisValue, ...words: OneOrMany<RedisValue>[]], RawPendingEntry[]>>;
    xclaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: Numeric, ...words: OneOrMany<RedisValue>[]], unknown[]>>;
    xautoclaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: Numeric, start: RedisValue, ...words: OneOrMany<RedisValue>[]], RawAutoClaimed<unknown>>>;
    xtrim: CommandRow<Form<[key: RedisKey, strategy: Keyword<"MAXLEN" | "MINID">, ...words: OneOrMany<RedisValue>[]], number>>;
    xgroup: CommandRow<Form<[action: Keyword<"DESTROY">, key: RedisKey, group: RedisKey], number> | Form<[action: Keyword<"CREATECONSUMER" | "DELCONSUMER">, key: RedisKey, group: RedisKey, name: RedisKey], number> | Form<[action: Keyword<"CREATE" | "SETID">, key: RedisKey, group: RedisKey, id: RedisValue, ...words: OneOrMany<RedisValue>[]], "OK">>;
    xinfo: CommandRow<Form<[subject: Keyword<"CONSUMERS" | "GROUPS" | "STREAM">, key: RedisKey, ...words: OneOrMany<RedisValue>[]], unknown[]>>;
    xsetid: CommandRow<Form<[key: RedisKey, lastId: RedisValue, ...words: OneOrMany<RedisValue>[]], "OK">>;
    xackdel: CommandRow<Form<[key: RedisKey, group: RedisKey, ...words: OneOrMany<RedisValue>[]], number[]>>;
    xdelex: CommandRow<Form<[key: RedisKey, ...words: OneOrMany<RedisValue>[]], number[]>>;
    getex: CommandRow<Form<[key: RedisKey] | [key: RedisKey, Keyword<"PERSIST">] | [key: RedisKey, unit: Keyword<"EX" | "EXAT" | "PX" | "PXAT">, time: Numeric], string | null>>;
};

declare const ioredis: {
    lpos: CommandRow<Form<[key: RedisKey, element: RedisValue] | [key: RedisKey, element: RedisValue, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric], number | null> | Form<[key: RedisKey, element: RedisValue, countWord: Keyword<"COUNT">, count: Numeric] | [key: RedisKey, element: RedisValue, countWord: Keyword<"COUNT">, count: Numeric, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric, countWord: Keyword<"COUNT">, count: Numeric] | [key: RedisKey, element: RedisValue, rankWord: Keyword<"RANK">, rank: Numeric, countWord: Keyword<"COUNT">, count: Numeric, maxLenWord: Keyword<"MAXLEN">, maxLen: Numeric], number[]>>;
    blpop: CommandRow<BlockingPopForm>;
    brpop: CommandRow<BlockingPopForm>;
};

declare const ioredis_2: {
    script: CommandRow<Form<[action: Keyword<"LOAD">, script: RedisKey], string> | Form<[action: Keyword<"EXISTS">, ...hashes: OneOrMany<RedisValue>[]], number[]> | Form<[action: Keyword<"KILL">] | [action: Keyword<"FLUSH">, mode?: FlushMode | undefined], "OK">>;
};

declare const ioredis_3: {
    zadd: CommandRow<Form<[key: RedisKey, ...words: OneOrMany<RedisValue>[]], number>>;
    zincrby: CommandRow<Form<[key: RedisKey, increment: Numeric, member: RedisValue], string>>;
    zscore: CommandRow<Form<[key: RedisKey, member: RedisValue], string | null>>;
    zmscore: CommandRow<Form<[key: RedisKey, ...members: OneOrMany<RedisValue>[]], (string | null)[]>>;
    zrange: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrangebyscore: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrevrangebyscore: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrangebylex: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zrevrangebylex: CommandRow<Form<[key: RedisKey, from: RedisValue, to: RedisValue, ...words: OneOrMany<RedisValue>[]], string[]>>;
    zpopmin: CommandRow<Form<[key: RedisKey, count?: Numeric | undefined], string[]>>;
    zpopmax: CommandRow<Form<[key: RedisKey, count?: Numeric | undefined], string[]>>;
    zunionstore: CommandRow<Form<[destination: RedisKey, keyCount: Numeric, ...words: OneOrMany<RedisValue>[]], number>>;
    zinterstore: CommandRow<Form<[destination: RedisKey, keyCount: Numeric, ...words: OneOrMany<RedisValue>[]], number>>;
};

declare const ioredis_4: {
    getex: CommandRow<Form<[key: RedisKey] | [key: RedisKey, Keyword<"PERSIST">] | [key: RedisKey, unit: Keyword<"EX" | "EXAT" | "PX" | "PXAT">, time: Numeric], string | null>>;
};

declare const ioredis_5: {
    scan: CommandRow<Form<[cursor: Numeric, ...words: Words], RawPage>>;
    hscan: CommandRow<RawScanForm>;
    sscan: CommandRow<RawScanForm>;
    zscan: CommandRow<RawScanForm>;
};

declare const ioredis_6: {
    xadd: CommandRow<Form<[key: RedisKey, ...words: OneOrMany<RedisValue>[]], string | null>>;
    xrange: CommandRow<RangeForm>;
    xrevrange: CommandRow<RangeForm>;
    xread: CommandRow<Form<[first: Keyword<"BLOCK" | "COUNT" | "STREAMS">, ...words: OneOrMany<RedisValue>[]], RawStreams | null>>;
    xreadgroup: CommandRow<Form<[groupWord: Keyword<"GROUP">, group: RedisKey, consumer: RedisKey, ...words: OneOrMany<RedisValue>[]], RawStreams<string[] | null> | null>>;
    xpending: CommandRow<Form<[key: RedisKey, group: RedisKey], RawPendingSummary> | Form<[key: RedisKey, group: RedisKey, first: RedisValue, ...words: OneOrMany<RedisValue>[]], RawPendingEntry[]>>;
    xclaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: Numeric, ...words: OneOrMany<RedisValue>[]], unknown[]>>;
    xautoclaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: Numeric, start: RedisValue, ...words: OneOrMany<RedisValue>[]], RawAutoClaimed<unknown>>>;
    xtrim: CommandRow<Form<[key: RedisKey, strategy: Keyword<"MAXLEN" | "MINID">, ...words: OneOrMany<RedisValue>[]], number>>;
    xgroup: CommandRow<Form<[action: Keyword<"DESTROY">, key: RedisKey, group: RedisKey], number> | Form<[action: Keyword<"CREATECONSUMER" | "DELCONSUMER">, key: RedisKey, group: RedisKey, name: RedisKey], number> | Form<[action: Keyword<"CREATE" | "SETID">, key: RedisKey, group: RedisKey, id: RedisValue, ...words: OneOrMany<RedisValue>[]], "OK">>;
    xinfo: CommandRow<Form<[subject: Keyword<"CONSUMERS" | "GROUPS" | "STREAM">, key: RedisKey, ...words: OneOrMany<RedisValue>[]], unknown[]>>;
    xsetid: CommandRow<Form<[key: RedisKey, lastId: RedisValue, ...words: OneOrMany<RedisValue>[]], "OK">>;
    xackdel: CommandRow<Form<[key: RedisKey, group: RedisKey, ...words: OneOrMany<RedisValue>[]], number[]>>;
    xdelex: CommandRow<Form<[key: RedisKey, ...words: OneOrMany<RedisValue>[]], number[]>>;
};

declare type IoredisRows = {
    [Name in keyof typeof BOTH as Lowercase<Name>]: (typeof BOTH)[Name];
} & typeof IOREDIS;

/**
 * A handle on a job, which works from any process. One from `add` stays with the run that it added, and one from `get`
 * refers to the latest run of its id.
 */
export declare class Job<Shape extends JobShape = UntypedJob> {
    #private;
    readonly id: string;
    /** Whether the call that gave this handle added a job. */
    readonly isNew: boolean;
    private constructor();
    /** Gives the job's status, or `null` if there is no such job or its `keep` has passed. */
    status(...none: []): Promise<JobStatus<Shape> | null>;
    /** Waits for the job's output. It rejects with `job_failed`, `job_cancelled`, `job_expired`, `job_not_found` or `timeout`. */
    result(options?: ResultOptions): Promise<Shape['output']>;
    /** Gives the status now and then each change, until the job ends. A slow reader skips to the latest. */
    watch(options?: WatchOptions): AsyncGenerator<JobStatus<Shape>, void, undefined>;
    /** Ends the job in any state, and aborts its handler's signal. Gives false if it had already ended. */
    cancel(...none: []): Promise<boolean>;
    /**
     * Runs a failed, cancelled or expired job again, with fresh retries. Gives false in any other state, or if a newer
     * run has its id.
     */
    retry(...none: []): Promise<boolean>;
    /** Makes a delayed or retrying job due now. Gives false in any other state. */
    promote(...none: []): Promise<boolean>;
    /** Sends a signal for `step.waitFor`, which is kept until a step takes it. False if the job is unknown or has ended. */
    send<Name extends keyof Shape['signals'] & string>(name: Name, ...data: ValueAnd<Shape['signals'][Name], []>): Promise<boolean>;
}

export declare interface JobContext<Shape extends JobShape = UntypedJob> {
    readonly id: string;
    readonly tenant: string | undefined;
    /** 1 at first, and one more after each failure. */
    readonly attempt: number;
    /** True if a failure now would end the job. */
    readonly isLastAttempt: boolean;
    /** Aborts when the job is cancelled, at its `timeout`, when the lease is lost, and when `close` stops waiting. */
    readonly signal: AbortSignal;
    readonly headers: Readonly<Record<string, string>>;
    /** Reports progress to `status` and `watch`. It returns at once, and is cheap enough for a tight loop. */
    readonly progress: (value: Shape['progress']) => void;
    /** Runs durable steps, whose results survive retries, crashes and deploys. */
    readonly step: Step<Shape['signals']>;
}

export declare type JobCounts = Record<JobState, number>;

/** A kind of job, from `defineJob`. */
export declare interface JobDefinition<Shape extends JobShape = UntypedJob> extends Readonly<JobOptions> {
    readonly input?: JobSchema | undefined;
    readonly output?: JobSchema | undefined;
    /** Carries the definition's types for the compiler. It has no value at run time. */
    readonly shape?: Shape;
}

export declare interface JobError extends StoredError {
    /** The thrown error's `code`, if that was text. */
    code?: string;
}

export declare type JobHandler<Shape extends JobShape = UntypedJob> = (input: Shape['parsedInput'], context: JobContext<Shape>) => Returned<Shape['returned']> | PromiseLike<Returned<Shape['returned']>>;

export declare interface JobOptions {
    /** Names this kind of job. It must be unique in its queue, and may have up to 512 bytes. */
    name: string;
    /** Many kinds of job may share a queue. Priorities, limits and pauses apply within one queue. Default `'default'`. */
    queue?: string | undefined;
    /** Default `'normal'`. */
    priority?: JobPriority | undefined;
    /** How many attempts follow the first. The default is 3, or the length of `retryTime` if that is greater. */
    retries?: number | undefined;
    /**
     * The wait before each retry, as a duration, a function, or a list whose last item repeats. Default
     * `['15s', '1m', '15m']`.
     */
    retryTime?: readonly Duration[] | Duration | RetryTimeFunction | undefined;
    /**
     * Varies each wait at random by up to this share, from 0 (the default) to 1. With 0.2, a minute becomes 48 to 72
     * seconds.
     */
    retryJitter?: number | undefined;
    /** An attempt that runs longer fails, and its signal aborts. By default there is no limit. */
    timeout?: Duration | undefined;
    /**
     * How long an ended job is kept. Cancelled and expired jobs count as failed. Default
     * `{ completed: '1h', failed: '30d' }`.
     */
    keep?: {
        completed?: Duration | undefined;
        failed?: Duration | undefined;
    } | undefined;
}

export declare interface JobPage {
    state: JobState;
    /** Default 100, and up to 1,000. */
    limit?: number | undefined;
    /** The `next` of the page before. */
    cursor?: string | null | undefined;
}

export declare type JobPriority = 'critical' | 'high' | 'normal' | 'low';

/** Inspects and controls one queue, with all its kinds of job. Get it from `client.queue()`. */
export declare class JobQueue {
    #private;
    readonly name: string;
    /** No more jobs start until `resume`. Those that are running finish, and jobs can still be added. */
    pause(...none: []): Promise<void>;
    /** Ends a pause. */
    resume(...none: []): Promise<void>;
    /** How many jobs are in each state. */
    counts(...none: []): Promise<JobCounts>;
    /** The counts of each kind of job, the number of workers, and whether the queue is paused. */
    stats(...none: []): Promise<QueueStats>;
    /** A page of the jobs in one state, grouped by kind. */
    list(page: QueuePage & {
        state: JobState;
    }): Promise<JobStatus[]>;
    /** The jobs whose `onFailure` or `undo` has run out of retries. Each one's `error` is what that last threw. */
    deadLetters(page?: QueuePage): Promise<JobStatus[]>;
    /** Gives a dead letter's `undo` and `onFailure` fresh retries. False if the job has none. */
    retryDeadLetter(name: string, id: string): Promise<boolean>;
    /** Gives a handle on the latest run of an id. `name` is the name of the job's definition. */
    job(name: string, id: string): Job;
    /** Lists the schedules of every kind of job in the queue. */
    schedules(...none: []): Promise<JobSchedule[]>;
}

/** At most `max` jobs start in any period of length `per`. Retries and wakings count as starts. */
export declare interface JobRateLimit {
    max: number;
    per: Duration;
}

/** The jobs of one definition. Get them from `client.jobs()`. */
export declare class Jobs<Shape extends JobShape = UntypedJob> {
    #private;
    /** Resolves once the job is stored. A bad input or option stores nothing. */
    add(...args: ValueAnd<Shape['input'], [options?: AddJobOptions]>): Promise<Job<Shape>>;
    /** Adds the jobs in order, and none of them if any is invalid. */
    addMany(jobs: readonly (WithInput<Shape['input']> & AddJobOptions)[]): Promise<Job<Shape>[]>;
    /** Gives a handle on the latest run of this id, without a request to the server. */
    get(id: string | number | bigint): Job<Shape>;
    /**
     * Gives a page of the jobs in one state, and in `next` the cursor of the following page. Waiting jobs come by
     * priority, tenant and age, delayed and retrying jobs soonest first, and ended jobs latest first.
     */
    list(page: JobPage): Promise<{
        items: JobStatus<Shape>[];
        next: string | null;
    }>;
    /** Adds a job at set times. Its next tick stays as it is unless the timing has changed, so every replica can call this at boot. */
    schedule(name: string, schedule: JobScheduleOptions<Shape['input']>): Promise<void>;
    /** Removes a schedule, but not the jobs that it has added. Gives false if there was none of that name. */
    unschedule(name: string): Promise<boolean>;
}

export declare interface JobSchedule extends StoredSchedule {
    /** The name of the job's definition. */
    job: string;
}

export declare type JobScheduleOptions<Input = unknown> = WithInput<Input> & Pick<AddJobOptions, 'tenant'> & ScheduleTiming;

/** A validator that follows Standard Schema, version 1, as those of zod, valibot and ArkType do. */
export declare interface JobSchema<Given = unknown, Parsed = Given> {
    readonly '~standard': {
        readonly version: 1;
        readonly validate: (value: unknown) => SchemaResult<Parsed> | Promise<SchemaResult<Parsed>>;
        readonly types?: {
            readonly input: Given;
            readonly output: Parsed;
        } | undefined;
    };
}

/** The types that a definition carries. Input and output have two each, since a schema may transform its value. */
export declare interface JobShape {
    /** What `add` takes. */
    input: unknown;
    /** What the handler is given. */
    parsedInput: unknown;
    /** What the handler returns. */
    returned: unknown;
    /** What `result` gives. */
    output: unknown;
    progress: unknown;
    signals: object;
}

export declare type JobState = ActiveJobState | 'completed' | FailedJobState;

/** All times are epoch milliseconds, on the server's clock. */
export declare type JobStatus<Shape extends JobShape = UntypedJob> = {
    id: string;
    name: string;
    input: Shape['input'];
    tenant?: string;
    priority: JobPriority;
    /** How many attempts have started. Waking from a sleep or a `RetryLater` does not count as one. */
    attempts: number;
    addedAt: number;
    /** When its first attempt started. */
    startedAt?: number;
    endedAt?: number;
    /** When a delay, a retry or a sleep ends. It may remain after that, so go by `state`. */
    dueAt?: number;
    progress?: Shape['progress'];
    /** The steps so far, in the order in which they finished. */
    steps?: StepStatus[];
} & ({
    state: ActiveJobState;
    reason?: WaitReason;
    error?: JobError;
} | {
    state: 'completed';
    output: Shape['output'];
} | {
    state: FailedJobState;
    error?: JobError;
});

/** The types that `defineJob` may be given. Each one that is left out is `unknown`. */
export declare interface JobTypes {
    input?: unknown;
    output?: unknown;
    progress?: unknown;
    /** Each signal's data, by its name. */
    signals?: object;
}

/** Runs handlers for jobs, each at least once. Get one from `client.createWorker()`. */
export declare class JobWorker extends Emitter<WorkerEvents> {
    #private;
    /** True while the worker is running and its latest calls to the server have succeeded. It suits a readiness probe. */
    get isHealthy(): boolean;
    /** Says how to run one kind of job. What the handler returns is the job's output. Call it before `start`. */
    handle<Shape extends JobShape>(definition: JobDefinition<Shape>, handler: JobHandler<NoInfer<Shape>>, options?: HandleOptions<NoInfer<Shape>>): this;
    /** Resolves once the worker is taking jobs. Its limits replace those that earlier workers set for its queues. */
    start(...none: []): Promise<void>;
    /**
     * Resolves once its queues have nothing running, and no waiting job that it can handle. It does not wait for jobs
     * that are due later, and deletes nothing.
     */
    drain(options?: DrainOptions): Promise<void>;
    /**
     * Stops taking jobs, and waits up to `timeout` for running handlers. It then aborts their signals, and their jobs go
     * back to the queue with no attempt spent.
     */
    close(options?: CloseOptions): Promise<void>;
    [Symbol.asyncDispose](): Promise<void>;
}

export declare type Json = string | number | boolean | null | Json[] | {
    [key: string]: Json;
};

declare interface KeyPage {
    cursor: string;
    keys: string[];
}

/** A field of `T`, or a dotted path into one, of up to five steps. Any text if the fields of `T` are not known. */
export declare type KeyPath<T, Steps extends unknown[] = []> = unknown extends T ? string : T extends Date | Uint8Array ? never : T extends readonly unknown[] ? `${number}${string}` : T extends object ? Steps['length'] extends 5 ? string : string extends keyof T ? string : {
    [Name in keyof T & string]: Name | `${Name}.${KeyPath<T[Name], [...Steps, Name]>}`;
}[keyof T & string] : never;

declare namespace keys {
    export {
        ExpireMode,
        CopyOptions,
        SortOptions,
        both,
        nodeRedis
    }
}

export declare type KeyScanOptions = ScanOptions & Optional<{
    TYPE: string;
}>;

/** A keyword, in either case. */
declare type Keyword<Word extends string> = Word | Lowercase<Word>;

declare interface Limit {
    offset: number;
    count: number;
}

declare namespace lists {
    export {
        ListSide,
        MoveArgs,
        PopForms,
        LPosOptions,
        BlockingPopForm,
        both_2 as both,
        nodeRedis_2 as nodeRedis,
        RankWords,
        MaxLenWords,
        ioredis
    }
}

declare type ListSide = Keyword<'LEFT' | 'RIGHT'>;

/** A change to what `home` or `notifications` shows. Pass `eventId` as `after` to resume. */
export declare type LiveItem<Types extends FeedTypes = object> = {
    eventId: string;
    type: 'post' | 'updated';
    post: PostView<Types>;
} | {
    eventId: string;
    type: 'deleted';
    postId: string;
} | {
    eventId: string;
    type: 'notification';
    unread: number;
}
/** Home has changed in a way that single items do not tell, so read it again. */
| {
    eventId: string;
    type: 'reset';
};

export declare interface LivePost<Data = Json> {
    /** The id of the post's entry in the events stream. Pass it as `after` to resume. */
    eventId: string;
    post: Post<Data>;
}

export declare interface LoadRelatedOptions {
    /** The key of each id's hash, with `*` for the id: `'books:*'`. */
    hash: string;
    /** The fields to load, up to 1,000. By default all are loaded. */
    fields?: readonly string[] | undefined;
    /** A field of the hashes to order by. By default the key's own order holds, and a plain set goes by id. */
    sortBy?: string | undefined;
    /** Whether `sortBy` holds text, which is compared by its bytes. Default false: it holds numbers. */
    alpha?: boolean | undefined;
    /** `'DESC'` reverses the whole order. Default `'ASC'`. */
    order?: 'ASC' | 'DESC' | undefined;
    /** The lowest score in a sorted set: a number, `'-inf'`, or `'(5'` to exclude 5. */
    min?: number | string | undefined;
    /** The highest score in a sorted set: a number, `'+inf'`, or `'(5'` to exclude 5. */
    max?: number | string | undefined;
    /** How many rows to skip. */
    offset?: number | undefined;
    /** The most rows to give. By default you get all of them. */
    count?: number | undefined;
    /**
     * `'sort'` reads atomically with `SORT_RO`, and fails where that is impossible. `'pipeline'` reads the ids and then
     * their hashes. The default, `'auto'`, chooses between them.
     */
    strategy?: 'auto' | 'sort' | 'pipeline' | undefined;
}

/** `console`, pino, winston and the like. Each method is given one line of text. */
export declare interface Logger {
    warn(message: string): unknown;
    error(message: string): unknown;
}

declare type LPosOptions = Optional<{
    RANK: number;
    MAXLEN: number;
}>;

declare type MaxLenWords = [] | [maxLenWord: Keyword<'MAXLEN'>, maxLen: Numeric];

export declare type Member<Types extends FeedTypes = object> = User<DataOf<Types, 'user'>> & {
    role: SpaceRole;
};

/** A change of role is a `member.added` too. The members of a deleted space have no events of their own. */
export declare type MemberEvent = FeedEventBase & {
    spaceId: string;
    userId: string;
} & ({
    type: 'member.added';
    role: 'member' | 'admin';
} | {
    type: 'member.removed';
});

export declare type Membership<Types extends FeedTypes = object> = Space<DataOf<Types, 'space'>> & {
    role: SpaceRole;
};

export declare type Message = Record<string, MessageValue>;

/** A validator that follows Standard Schema, version 1, as those of zod, valibot and ArkType do. */
export declare interface MessageSchema<Output = unknown> {
    readonly '~standard': {
        readonly version: 1;
        readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>;
    };
}

/** What a field of a message can come back as. */
export declare type MessageValue = string | number | boolean | null | Uint8Array | Date | MessageValue[] | {
    [name: string]: MessageValue;
};

/** A client's method for a command. */
declare type Method<Forms> = [Forms] extends [BlockingForm<infer Args, infer Reply>] ? Signature<[options: CommandOptions, ...Args], Reply> & Signature<Args, Reply> : Overloads<Forms extends Form<infer Args, infer Reply> ? Signature<Args, Reply> : never>;

export declare interface MetricsOptions {
    /** Adds the gauges of these streams and all their groups, even if this client does not consume them. */
    streams?: string | readonly string[] | undefined;
    /** Adds the gauges of these queues, even if this client has no worker for them. */
    queues?: string | readonly string[] | undefined;
}

/**
 * What becomes of the ticks that passed while nothing was running: `'once'` adds the last, `'skip'` adds none, and
 * `'all'` adds up to 1,000.
 */
export declare type MissedTicks = 'once' | 'skip' | 'all';

declare type MoveArgs = [source: RedisKey, destination: RedisKey, from: ListSide, to: ListSide];

/** What `exec` rejects with when some commands failed and the others ran. */
export declare class MultiErrorReply extends FeedwireError {
    name: string;
    /** Every command's reply or error. */
    readonly replies: unknown[];
    readonly errorIndexes: number[];
    constructor(replies: unknown[], errorIndexes: number[]);
    errors(): Generator<FeedwireError>;
}

export declare interface MuteOptions {
    /** How long the mute lasts. By default it lasts until `unmute`. A second `mute` replaces the first one's end. */
    for?: Duration | undefined;
}

declare type NewMembers = OneOrMany<{
    score: number;
    value: RedisKey;
}>;

declare const NODE_REDIS: {
    hSet: CommandRow<Form<[key: RedisKey, fields: Pairs] | [key: RedisKey, field: RedisValue, value: RedisValue], number>>;
    sortStore: CommandRow<Form<[key: RedisKey, destination: RedisKey, options?: Optional<    {
    BY: RedisKey;
    LIMIT: Limit;
    GET: OneOrMany<RedisKey>;
    DIRECTION: 'ASC' | 'DESC';
    ALPHA: boolean;
    }> | undefined], number>>;
    lPopCount: CommandRow<Form<[key: RedisKey, count: number], string[] | null>>;
    rPopCount: CommandRow<Form<[key: RedisKey, count: number], string[] | null>>;
    lPos: CommandRow<Form<[key: RedisKey, element: RedisKey, options?: Optional<    {
    RANK: number;
    MAXLEN: number;
    }> | undefined], number | null>>;
    lPosCount: CommandRow<Form<[key: RedisKey, element: RedisKey, count: number, options?: Optional<    {
    RANK: number;
    MAXLEN: number;
    }> | undefined], number[]>>;
    blPop: CommandRow<BlockingForm<[keys: OneOrMany<RedisKey>, seconds: number], {
    key: string;
    element: string;
    } | null>>;
    brPop: CommandRow<BlockingForm<[keys: OneOrMany<RedisKey>, seconds: number], {
    key: string;
    element: string;
    } | null>>;
    scan: CommandRow<Form<[cursor: string], scans.RawPage & scans.KeyPage> | Form<[cursor: RedisKey, options: scans.KeyScanOptions | undefined], scans.KeyPage> | Form<[cursor: number] | [cursor: Numeric, first: Keyword<'MATCH' | 'COUNT' | 'TYPE'>, ...words: Words], scans.RawPage>>;
    hScan: CommandRow<Form<[key: RedisKey, cursor: RedisKey, options?: Optional<    {
    MATCH: RedisKey;
    COUNT: number;
    }> | undefined], {
    cursor: string;
    entries: {
    field: string;
    value: string;
    }[];
    }>>;
    sScan: CommandRow<Form<[key: RedisKey, cursor: RedisKey, options?: Optional<    {
    MATCH: RedisKey;
    COUNT: number;
    }> | undefined], {
    cursor: string;
    members: string[];
    }>>;
    zScan: CommandRow<Form<[key: RedisKey, cursor: RedisKey, options?: Optional<    {
    MATCH: RedisKey;
    COUNT: number;
    }> | undefined], {
    cursor: string;
    members: ScoredMember[];
    }>>;
    scriptLoad: CommandRow<Form<[script: RedisKey], string>>;
    scriptExists: CommandRow<Form<[hashes: OneOrMany<RedisKey>], number[]>>;
    scriptFlush: CommandRow<Form<[mode?: server.FlushMode | undefined], "OK">>;
    sPopCount: CommandRow<Form<[key: RedisKey, count: number], string[]>>;
    sRandMemberCount: CommandRow<Form<[key: RedisKey, count: number], string[]>>;
    zAdd: CommandRow<Form<[key: RedisKey, members: sortedSets.NewMembers, options?: Optional<    {
    condition: 'NX' | 'XX';
    comparison: 'LT' | 'GT';
    NX: boolean;
    XX: boolean;
    LT: boolean;
    GT: boolean;
    CH: boolean;
    }> | undefined], number>>;
    zAddIncr: CommandRow<Form<[key: RedisKey, members: sortedSets.NewMembers, options?: Optional<    {
    condition: 'NX' | 'XX';
    comparison: 'LT' | 'GT';
    NX: boolean;
    XX: boolean;
    LT: boolean;
    GT: boolean;
    CH: boolean;
    }> | undefined], number | null>>;
    zIncrBy: CommandRow<Form<[key: RedisKey, increment: number, member: RedisKey], number>>;
    zScore: CommandRow<Form<[key: RedisKey, member: RedisKey], number | null>>;
    zmScore: CommandRow<Form<[key: RedisKey, members: OneOrMany<RedisKey>], (number | null)[]>>;
    zRange: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<    {
    BY: 'SCORE' | 'LEX';
    REV: boolean;
    LIMIT: Limit;
    }> | undefined], string[]>>;
    zRangeWithScores: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<    {
    BY: 'SCORE' | 'LEX';
    REV: boolean;
    LIMIT: Limit;
    }> | undefined], ScoredMember[]>>;
    zRangeByScore: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<    {
    LIMIT: Limit;
    }> | undefined], string[]>>;
    zRangeByScoreWithScores: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<    {
    LIMIT: Limit;
    }> | undefined], ScoredMember[]>>;
    zRangeByLex: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<    {
    LIMIT: Limit;
    }> | undefined], string[]>>;
    zPopMin: CommandRow<Form<[key: RedisKey], ScoredMember | null>>;
    zPopMax: CommandRow<Form<[key: RedisKey], ScoredMember | null>>;
    zPopMinCount: CommandRow<Form<[key: RedisKey, count: number], ScoredMember[]>>;
    zPopMaxCount: CommandRow<Form<[key: RedisKey, count: number], ScoredMember[]>>;
    zUnionStore: CommandRow<Form<[destination: RedisKey, keys: sortedSets.WeightedKeys, options?: Optional<    {
    AGGREGATE: 'SUM' | 'MIN' | 'MAX';
    }> | undefined], number>>;
    zInterStore: CommandRow<Form<[destination: RedisKey, keys: sortedSets.WeightedKeys, options?: Optional<    {
    AGGREGATE: 'SUM' | 'MIN' | 'MAX';
    }> | undefined], number>>;
    xAdd: CommandRow<Form<[key: RedisKey, id: RedisKey, message: Readonly<Record<string, RedisValue>>, options?: Optional<    {
    TRIM: {
    threshold: Numeric;
    } & Optional<    {
    strategy: 'MAXLEN' | 'MINID';
    strategyModifier: '=' | '~';
    limit: number;
    policy: DeletionPolicy;
    }>;
    policy: DeletionPolicy;
    IDMP: {
    pid: RedisKey;
    iid: RedisKey;
    };
    IDMPAUTO: {
    pid: RedisKey;
    };
    }> | undefined], string>>;
    xAddNoMkStream: CommandRow<Form<[key: RedisKey, id: RedisKey, message: Readonly<Record<string, RedisValue>>, options?: Optional<    {
    TRIM: {
    threshold: Numeric;
    } & Optional<    {
    strategy: 'MAXLEN' | 'MINID';
    strategyModifier: '=' | '~';
    limit: number;
    policy: DeletionPolicy;
    }>;
    policy: DeletionPolicy;
    IDMP: {
    pid: RedisKey;
    iid: RedisKey;
    };
    IDMPAUTO: {
    pid: RedisKey;
    };
    }> | undefined], string | null>>;
    xRange: CommandRow<Form<[key: RedisKey, from: RedisKey, to: RedisKey, options?: Optional<    {
    COUNT: number;
    }> | undefined], StreamEntry[]>>;
    xRevRange: CommandRow<Form<[key: RedisKey, from: RedisKey, to: RedisKey, options?: Optional<    {
    COUNT: number;
    }> | undefined], StreamEntry[]>>;
    xRead: CommandRow<BlockingForm<[streams: XReadStreams, options?: Optional<    {
    COUNT: number;
    BLOCK: number;
    MAXCOUNT: number;
    MAXSIZE: number;
    }> | undefined], StreamEntries[] | null>>;
    xReadGroup: CommandRow<BlockingForm<[group: RedisKey, consumer: RedisKey, streams: XReadStreams, options?: XReadGroupOptions | undefined], StreamEntries[] | null>>;
    xPending: CommandRow<Form<[key: RedisKey, group: RedisKey], PendingSummary>>;
    xPendingRange: CommandRow<Form<[key: RedisKey, group: RedisKey, start: RedisKey, end: RedisKey, count: number, options?: Optional<    {
    IDLE: number;
    consumer: RedisKey;
    }> | undefined], PendingEntry[]>>;
    xClaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, ids: OneOrMany<RedisKey>, options?: Optional<    {
    IDLE: number;
    TIME: number | Date;
    RETRYCOUNT: number;
    FORCE: boolean;
    LASTID: RedisKey;
    }> | undefined], StreamEntry[]>>;
    xClaimJustId: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, ids: OneOrMany<RedisKey>, options?: Optional<    {
    IDLE: number;
    TIME: number | Date;
    RETRYCOUNT: number;
    FORCE: boolean;
    LASTID: RedisKey;
    }> | undefined], string[]>>;
    xAutoClaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, start: RedisKey, options?: Optional<    {
    COUNT: number;
    }> | undefined], AutoClaimed<StreamEntry>>>;
    xAutoClaimJustId: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, start: RedisKey, options?: Optional<    {
    COUNT: number;
    }> | undefined], AutoClaimed<string>>>;
    xTrim: CommandRow<Form<[key: RedisKey, strategy: "MAXLEN" | "MINID", threshold: Numeric, options?: Optional<    {
    strategyModifier: '=' | '~';
    LIMIT: number;
    policy: DeletionPolicy;
    }> | undefined], number>>;
    xGroupCreate: CommandRow<Form<[key: RedisKey, group: RedisKey, id: RedisKey, options?: Optional<    {
    MKSTREAM: boolean;
    ENTRIESREAD: number;
    }> | undefined], "OK">>;
    xGroupSetId: CommandRow<Form<[key: RedisKey, group: RedisKey, id: RedisKey, options?: Optional<    {
    ENTRIESREAD: number;
    }> | undefined], "OK">>;
    xGroupDestroy: CommandRow<Form<[key: RedisKey, group: RedisKey], number>>;
    xGroupCreateConsumer: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey], number>>;
    xGroupDelConsumer: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey], number>>;
    xInfoStream: CommandRow<Form<[key: RedisKey], StreamInfo>>;
    xInfoGroups: CommandRow<Form<[key: RedisKey], GroupInfo[]>>;
    xInfoConsumers: CommandRow<Form<[key: RedisKey, group: RedisKey], ConsumerInfo[]>>;
    xSetId: CommandRow<Form<[key: RedisKey, lastId: RedisKey, options?: Optional<    {
    ENTRIESADDED: number;
    MAXDELETEDID: RedisKey;
    }> | undefined], "OK">>;
    xAckDel: CommandRow<Form<[key: RedisKey, group: RedisKey, ids: OneOrMany<RedisKey>, policy?: DeletionPolicy | undefined], number[]>>;
    xDelEx: CommandRow<Form<[key: RedisKey, ids: OneOrMany<RedisKey>, policy?: DeletionPolicy | undefined], number[]>>;
    getEx: CommandRow<Form<[key: RedisKey, options: strings.GetExOptions], string | null>>;
};

declare const nodeRedis: {
    sortStore: CommandRow<Form<[key: RedisKey, destination: RedisKey, options?: Optional<{
    BY: RedisKey;
    LIMIT: Limit;
    GET: OneOrMany<RedisKey>;
    DIRECTION: 'ASC' | 'DESC';
    ALPHA: boolean;
    }> | undefined], number>>;
};

declare const nodeRedis_2: {
    lPopCount: CommandRow<Form<[key: RedisKey, count: number], string[] | null>>;
    rPopCount: CommandRow<Form<[key: RedisKey, count: number], string[] | null>>;
    lPos: CommandRow<Form<[key: RedisKey, element: RedisKey, options?: Optional<{
    RANK: number;
    MAXLEN: number;
    }> | undefined], number | null>>;
    lPosCount: CommandRow<Form<[key: RedisKey, element: RedisKey, count: number, options?: Optional<{
    RANK: number;
    MAXLEN: number;
    }> | undefined], number[]>>;
    blPop: CommandRow<BlockingForm<[keys: OneOrMany<RedisKey>, seconds: number], {
    key: string;
    element: string;
    } | null>>;
    brPop: CommandRow<BlockingForm<[keys: OneOrMany<RedisKey>, seconds: number], {
    key: string;
    element: string;
    } | null>>;
};

declare const nodeRedis_3: {
    scriptLoad: CommandRow<Form<[script: RedisKey], string>>;
    scriptExists: CommandRow<Form<[hashes: OneOrMany<RedisKey>], number[]>>;
    scriptFlush: CommandRow<Form<[mode?: FlushMode | undefined], "OK">>;
};

declare const nodeRedis_4: {
    zAdd: CommandRow<Form<[key: RedisKey, members: NewMembers, options?: Optional<{
    condition: 'NX' | 'XX';
    comparison: 'LT' | 'GT';
    NX: boolean;
    XX: boolean;
    LT: boolean;
    GT: boolean;
    CH: boolean;
    }> | undefined], number>>;
    zAddIncr: CommandRow<Form<[key: RedisKey, members: NewMembers, options?: Optional<{
    condition: 'NX' | 'XX';
    comparison: 'LT' | 'GT';
    NX: boolean;
    XX: boolean;
    LT: boolean;
    GT: boolean;
    CH: boolean;
    }> | undefined], number | null>>;
    zIncrBy: CommandRow<Form<[key: RedisKey, increment: number, member: RedisKey], number>>;
    zScore: CommandRow<Form<[key: RedisKey, member: RedisKey], number | null>>;
    zmScore: CommandRow<Form<[key: RedisKey, members: OneOrMany<RedisKey>], (number | null)[]>>;
    zRange: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<{
    BY: 'SCORE' | 'LEX';
    REV: boolean;
    LIMIT: Limit;
    }> | undefined], string[]>>;
    zRangeWithScores: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<{
    BY: 'SCORE' | 'LEX';
    REV: boolean;
    LIMIT: Limit;
    }> | undefined], ScoredMember[]>>;
    zRangeByScore: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<{
    LIMIT: Limit;
    }> | undefined], string[]>>;
    zRangeByScoreWithScores: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<{
    LIMIT: Limit;
    }> | undefined], ScoredMember[]>>;
    zRangeByLex: CommandRow<Form<[key: RedisKey, min: RedisValue, max: RedisValue, options?: Optional<{
    LIMIT: Limit;
    }> | undefined], string[]>>;
    zPopMin: CommandRow<Form<[key: RedisKey], ScoredMember | null>>;
    zPopMax: CommandRow<Form<[key: RedisKey], ScoredMember | null>>;
    zPopMinCount: CommandRow<Form<[key: RedisKey, count: number], ScoredMember[]>>;
    zPopMaxCount: CommandRow<Form<[key: RedisKey, count: number], ScoredMember[]>>;
    zUnionStore: CommandRow<Form<[destination: RedisKey, keys: WeightedKeys, options?: Optional<{
    AGGREGATE: 'SUM' | 'MIN' | 'MAX';
    }> | undefined], number>>;
    zInterStore: CommandRow<Form<[destination: RedisKey, keys: WeightedKeys, options?: Optional<{
    AGGREGATE: 'SUM' | 'MIN' | 'MAX';
    }> | undefined], number>>;
};

declare const nodeRedis_5: {
    getEx: CommandRow<Form<[key: RedisKey, options: GetExOptions], string | null>>;
};

declare const nodeRedis_6: {
    scan: CommandRow<Form<[cursor: string], RawPage & KeyPage> | Form<[cursor: RedisKey, options: KeyScanOptions | undefined], KeyPage> | Form<[cursor: number] | [cursor: Numeric, first: Keyword<'MATCH' | 'COUNT' | 'TYPE'>, ...words: Words], RawPage>>;
    hScan: CommandRow<Form<[key: RedisKey, cursor: RedisKey, options?: Optional<{
        MATCH: RedisKey;
        COUNT: number;
    }> | undefined], {
        cursor: string;
        entries: {
            field: string;
            value: string;
        }[];
    }>>;
    sScan: CommandRow<Form<[key: RedisKey, cursor: RedisKey, options?: Optional<{
        MATCH: RedisKey;
        COUNT: number;
    }> | undefined], {
        cursor: string;
        members: string[];
    }>>;
    zScan: CommandRow<Form<[key: RedisKey, cursor: RedisKey, options?: Optional<{
        MATCH: RedisKey;
        COUNT: number;
    }> | undefined], {
        cursor: string;
        members: ScoredMember[];
    }>>;
};

declare const nodeRedis_7: {
    xAdd: CommandRow<Form<[key: RedisKey, id: RedisKey, message: Readonly<Record<string, RedisValue>>, options?: Optional<{
    TRIM: {
    threshold: Numeric;
    } & Optional<{
    strategy: 'MAXLEN' | 'MINID';
    strategyModifier: '=' | '~';
    limit: number;
    policy: DeletionPolicy;
    }>;
    policy: DeletionPolicy;
    IDMP: {
    pid: RedisKey;
    iid: RedisKey;
    };
    IDMPAUTO: {
    pid: RedisKey;
    };
    }> | undefined], string>>;
    xAddNoMkStream: CommandRow<Form<[key: RedisKey, id: RedisKey, message: Readonly<Record<string, RedisValue>>, options?: Optional<{
    TRIM: {
    threshold: Numeric;
    } & Optional<{
    strategy: 'MAXLEN' | 'MINID';
    strategyModifier: '=' | '~';
    limit: number;
    policy: DeletionPolicy;
    }>;
    policy: DeletionPolicy;
    IDMP: {
    pid: RedisKey;
    iid: RedisKey;
    };
    IDMPAUTO: {
    pid: RedisKey;
    };
    }> | undefined], string | null>>;
    xRange: CommandRow<Form<[key: RedisKey, from: RedisKey, to: RedisKey, options?: Optional<{
    COUNT: number;
    }> | undefined], StreamEntry[]>>;
    xRevRange: CommandRow<Form<[key: RedisKey, from: RedisKey, to: RedisKey, options?: Optional<{
    COUNT: number;
    }> | undefined], StreamEntry[]>>;
    xRead: CommandRow<BlockingForm<[streams: XReadStreams, options?: Optional<{
    COUNT: number;
    BLOCK: number;
    MAXCOUNT: number;
    MAXSIZE: number;
    }> | undefined], StreamEntries[] | null>>;
    xReadGroup: CommandRow<BlockingForm<[group: RedisKey, consumer: RedisKey, streams: XReadStreams, options?: XReadGroupOptions | undefined], StreamEntries[] | null>>;
    xPending: CommandRow<Form<[key: RedisKey, group: RedisKey], PendingSummary>>;
    xPendingRange: CommandRow<Form<[key: RedisKey, group: RedisKey, start: RedisKey, end: RedisKey, count: number, options?: Optional<{
    IDLE: number;
    consumer: RedisKey;
    }> | undefined], PendingEntry[]>>;
    xClaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, ids: OneOrMany<RedisKey>, options?: Optional<{
    IDLE: number;
    TIME: number | Date;
    RETRYCOUNT: number;
    FORCE: boolean;
    LASTID: RedisKey;
    }> | undefined], StreamEntry[]>>;
    xClaimJustId: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, ids: OneOrMany<RedisKey>, options?: Optional<{
    IDLE: number;
    TIME: number | Date;
    RETRYCOUNT: number;
    FORCE: boolean;
    LASTID: RedisKey;
    }> | undefined], string[]>>;
    xAutoClaim: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, start: RedisKey, options?: Optional<{
    COUNT: number;
    }> | undefined], AutoClaimed<StreamEntry>>>;
    xAutoClaimJustId: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey, minIdleTime: number, start: RedisKey, options?: Optional<{
    COUNT: number;
    }> | undefined], AutoClaimed<string>>>;
    xTrim: CommandRow<Form<[key: RedisKey, strategy: "MAXLEN" | "MINID", threshold: Numeric, options?: Optional<{
    strategyModifier: '=' | '~';
    LIMIT: number;
    policy: DeletionPolicy;
    }> | undefined], number>>;
    xGroupCreate: CommandRow<Form<[key: RedisKey, group: RedisKey, id: RedisKey, options?: Optional<{
    MKSTREAM: boolean;
    ENTRIESREAD: number;
    }> | undefined], "OK">>;
    xGroupSetId: CommandRow<Form<[key: RedisKey, group: RedisKey, id: RedisKey, options?: Optional<{
    ENTRIESREAD: number;
    }> | undefined], "OK">>;
    xGroupDestroy: CommandRow<Form<[key: RedisKey, group: RedisKey], number>>;
    xGroupCreateConsumer: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey], number>>;
    xGroupDelConsumer: CommandRow<Form<[key: RedisKey, group: RedisKey, consumer: RedisKey], number>>;
    xInfoStream: CommandRow<Form<[key: RedisKey], StreamInfo>>;
    xInfoGroups: CommandRow<Form<[key: RedisKey], GroupInfo[]>>;
    xInfoConsumers: CommandRow<Form<[key: RedisKey, group: RedisKey], ConsumerInfo[]>>;
    xSetId: CommandRow<Form<[key: RedisKey, lastId: RedisKey, options?: Optional<{
    ENTRIESADDED: number;
    MAXDELETEDID: RedisKey;
    }> | undefined], "OK">>;
    xAckDel: CommandRow<Form<[key: RedisKey, group: RedisKey, ids: OneOrMany<RedisKey>, policy?: DeletionPolicy | undefined], number[]>>;
    xDelEx: CommandRow<Form<[key: RedisKey, ids: OneOrMany<RedisKey>, policy?: DeletionPolicy | undefined], number[]>>;
};

declare type NodeRedisRows = typeof BOTH & typeof NODE_REDIS;

/**
 * `type` tells which fields a notification has. The application's own types are among them once they are named, as in
 * `openFeedStore<{ notifications: { badge: Badge } }>(url)`.
 */
export declare type Notification<Types extends FeedTypes = object> = NotificationBase<Types> & ({
    type: 'reaction';
    post: NotificationPost<Types>;
    kinds: string[];
} | {
    type: 'reply' | 'repost' | 'mention';
    post: NotificationPost<Types>;
} | {
    type: 'follow' | 'follow_request' | 'follow_accepted';
    post?: undefined;
} | {
    [Type in keyof OwnNotifications<Types>]-?: {
        type: Type;
        post?: NotificationPost<Types>;
        /** It is missing if it came with an actor who is now blocked, suspended or deleted. */
        data: OwnNotifications<Types>[Type] | undefined;
    };
}[keyof OwnNotifications<Types>]);

/** What all notifications have. Each is a group of like events, such as the reactions to one post. */
export declare interface NotificationBase<Types extends FeedTypes = object> {
    id: string;
    /** The three users who acted last. */
    actors: User<DataOf<Types, 'user'>>[];
    /** How many users have acted in all, including suspended ones. */
    actorCount: number;
    /** When the group last grew, in milliseconds since the Unix epoch. */
    at: number;
    isUnread: boolean;
}

/** A change to `userId`'s inbox: a group has grown, an unread group has gone, groups were read, or a setting has changed. */
export declare type NotificationEvent = FeedEventBase & {
    userId: string;
} & ({
    type: 'notification.added';
    notificationId: string;
    actorId?: string;
} | {
    type: 'notification.removed';
    notificationId: string;
} | {
    type: 'notifications.read' | 'notifications.set';
});

/** What `store.notify` takes. Where the store names no types, `type` is any name but the built-in ones. */
export declare type NotificationInput<Types extends FeedTypes = object> = NotificationOptions & (keyof OwnNotifications<Types> extends never ? {
    type: string;
    data?: DataInput<Json> | undefined;
} : {
    [Type in keyof OwnNotifications<Types>]-?: {
        type: Type;
    } & (undefined extends OwnNotifications<Types>[Type] ? {
        data?: DataInput<OwnNotifications<Types>[Type]>;
    } : {
        data: DataInput<OwnNotifications<Types>[Type]>;
    });
}[keyof OwnNotifications<Types>]);

export declare interface NotificationOptions {
    /**
     * Makes the call safe to repeat: a user gets only one notification with the same `type` and `key`. Each user's last
     * 10,000 keys are remembered.
     */
    key?: IdInput | undefined;
    /**
     * Notifications with the same `type` and `groupBy` form one group, which has all their actors and the latest `postId`
     * and `data`. If its newest actor is blocked, suspended or deleted, the `data` that came with them is left out.
     */
    groupBy?: IdInput | undefined;
    /** Nothing is sent to the actor, across a block, or to a user who has muted the actor. */
    actorId?: IdInput | undefined;
    /**
     * The post that it is about. It shows only to users who may see that post, so `unreadCount` has to check each unread
     * one.
     */
    postId?: IdInput | undefined;
}

export declare interface NotificationPost<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
    author: User<DataOf<Types, 'user'>>;
}

/** A group in `userId`'s inbox. One with over 200 actors takes several rows, which differ only in those. */
export declare interface NotificationRow<Id = string, Time = number> {
    type: 'notification';
    userId: Id;
    /** A built-in type, or one of the application's own. */
    notificationType: string;
    postId?: Id;
    /** Tells apart the groups of follows, and the application's own. */
    group?: string;
    at: Time;
    /** Its place in the inbox, as microseconds since the Unix epoch. Default: `at`. */
    order?: number;
    /** Default: it has been read. */
    isUnread?: boolean;
    /**
     * The newest come first. An actor with `isWithdrawn` has undone the action, and causes no notification by doing it
     * again.
     */
    actors?: readonly {
        id: Id;
        order?: number;
        isWithdrawn?: boolean;
    }[];
    /** For one of the application's groups that has had a notification without an actor. */
    showsWithoutActors?: boolean;
    data?: Json;
}

/** Whether each type is on. One of the application's own is listed only while it is off. */
export declare type NotificationSettings = Record<NotificationType, boolean> & {
    [type: string]: boolean | undefined;
};

export declare interface NotificationSlice<Types extends FeedTypes = object> extends Slice<Notification<Types>> {
    /** The number of unread notifications in the whole inbox. */
    unread: number;
    /** Pass the first page's `upTo` to `markRead`, so that whatever has come since stays unread. */
    upTo: string;
}

/** The types of the notifications that viewers' own actions cause. */
export declare type NotificationType = 'reaction' | 'reply' | 'repost' | 'mention' | 'follow' | 'follow_request' | 'follow_accepted';

/** A number, or its text. */
declare type Numeric = number | string;

declare type OneOrMany<T> = T | readonly T[];

/**
 * Opens a feed store on a client, or on a connection of its own to a URL such as `redis://`, `memory://` or
 * `cassandra://`.
 */
export declare function openFeedStore<Types extends FeedTypes = object>(target: RedisClient | string, options?: (FeedStoreOptions & Pick<ClientOptions, 'allowEviction'>) | CassandraStoreOptions): Promise<FeedStore<Types>>;

/** An option that is `undefined` counts as absent. */
declare type Optional<Options> = {
    [Name in keyof Options]?: Options[Name] | undefined;
};

/** For each value of `key`, an entry starts only when the one before it has succeeded or is a dead letter. */
export declare interface OrderOptions<T = unknown> {
    /**
     * A field of the message, or a dotted path such as `'account.id'`, of up to 256 bytes. `7` and `'7'` are the same
     * value there.
     */
    key: KeyPath<T>;
    /** With `'hold'`, a dead letter stops its key until it is replayed or purged. Default `'continue'`. */
    onDead?: 'continue' | 'hold' | undefined;
}

declare type Overloads<Signatures> = (Signatures extends unknown ? (all: Signatures) => void : never) extends (all: infer All) => void ? All : never;

/** The application's own types and their `data`, as they were named to `openFeedStore`. */
export declare type OwnNotifications<Types> = Types extends {
    notifications?: infer Own extends object;
} ? Own : object;

export declare interface Page {
    /** Default 20, and at most 1,000. */
    limit?: number | undefined;
    /** Only older posts. Pass the last post of a page to get the next page. */
    before?: Cursor | Date | undefined;
    /** Only newer posts: those nearest to the cursor, still newest first. */
    after?: Cursor | Date | undefined;
}

/** Names with their values. */
declare type Pairs = Readonly<Record<string, RedisValue>> | ReadonlyMap<RedisValue, RedisValue> | readonly RedisValue[] | readonly (readonly [RedisValue, RedisValue])[];

/** The contents of a PEM file, or of several. */
export declare type Pem = string | Uint8Array | readonly (string | Uint8Array)[];

declare type Pem_2 = string | Uint8Array;

export declare interface PendingEntry {
    id: string;
    consumer: string;
    millisecondsSinceLastDelivery: number;
    deliveriesCounter: number;
}

export declare interface PendingSummary {
    pending: number;
    firstId: string | null;
    lastId: string | null;
    consumers: {
        name: string;
        deliveriesCounter: number;
    }[] | null;
}

declare type PopForms = Form<[key: RedisKey], string | null> | Form<[key: RedisKey, count: Numeric], string[] | null>;

export declare interface Post<Data = Json> {
    id: string;
    authorId: string;
    body: string;
    /** Milliseconds since the Unix epoch. */
    createdAt: number;
    /** When the post was last edited, if it has been. */
    editedAt?: number;
    data?: AsJson<Data>;
    /** The post that this one replies to. */
    replyTo?: string;
    /** As they were typed. */
    topics?: string[];
    /** The ids of the users whom it mentions. */
    mentions?: string[];
}

/** Who may see a post and its replies. Both fields are absent for a public post. */
export declare interface PostAudience {
    audience?: 'followers';
    spaceId?: string;
}

/** A field that is left out stays as it is. */
export declare interface PostChanges<Data = Json> {
    body?: string | undefined;
    /** Replaces the post's topics, and `null` removes them. Cassandra does not support it. */
    topics?: readonly string[] | null | undefined;
    /** Replaces the post's mentions, and `null` removes them. A viewer's edit notifies those who are newly mentioned. */
    mentions?: readonly IdInput[] | null | undefined;
    /** Replaces the data whole. `null` removes it. */
    data?: Data | null | undefined;
}

/** A post has gone, for any reason. */
export declare interface PostDeletedEvent extends FeedEventBase, PostReach {
    type: 'post.deleted';
    /** Why it went: it was deleted itself, its `ttl` ran out, or a post above it, its author or its space was deleted. */
    cause: 'deleted' | 'expired' | 'parent' | 'user' | 'space';
    postId: string;
    authorId: string;
}

export declare interface PostHiddenEvent extends FeedEventBase, PostReach {
    type: 'post.hidden' | 'post.unhidden';
    postId: string;
    authorId: string;
    /** The viewer who did it. Absent if the store did. */
    userId?: string;
}

/** A post as `publish` takes one. */
export declare interface PostInput<Data = Json> {
    /** Defaults to a new ULID. Give your own to make `publish` safe to repeat: a repeat then fails with `post_exists`. */
    id?: IdInput | undefined;
    authorId: IdInput;
    /** The text, of up to `maxBodyLength` characters. With `strict: false`, a post that has `data` needs none. */
    body?: string | undefined;
    /** Up to 64 KiB as JSON, and 128 levels deep. */
    data?: Data | undefined;
    /** How long the post stays, counted from this call. Default: until it is deleted. */
    ttl?: Duration | undefined;
    /** Makes it a reply to this post. A reply cannot have a `ttl`, and shows in no home or topic. Not on Cassandra. */
    replyTo?: IdInput | null | undefined;
    /** Up to 10 topics of up to 128 bytes each, which ignore letter case and a leading `#`. Not on Cassandra. */
    topics?: readonly string[] | undefined;
    /**
     * Up to 50 users, by id or as `@handle`, whom a viewer's post notifies. Those who do not exist for the author are
     * left out. Not on Cassandra.
     */
    mentions?: readonly IdInput[] | undefined;
    /**
     * Who may see it, which cannot be changed later. Default: `'public'`, or `'followers'` for a private user. A reply has
     * its thread's. Not on Cassandra.
     */
    audience?: 'public' | 'followers' | {
        space: IdInput;
    } | null | undefined;
}

/** A post was published. The event has no body, so that deleting the post leaves no text behind. Use `getPost`. */
export declare interface PostPublishedEvent extends FeedEventBase, PostAudience {
    type: 'post.published';
    postId: string;
    authorId: string;
    /** The post's own `createdAt`. */
    createdAt: number;
    /** `store.topicsOf(event)` gives their names. */
    topicRefs?: string[];
    mentions?: string[];
}

/** Where a post that was edited, hidden or deleted may have shown. */
export declare interface PostReach extends PostAudience {
    replyTo?: string;
    /** `store.topicsOf(event)` gives their names. */
    topicRefs?: string[];
    /** How many reposts it has, if any. */
    reposts?: number;
    /** The first 100 reposters. */
    repostedBy?: string[];
}

export declare interface PostRow<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
    type: 'post';
    /** When the post expires, in milliseconds since the Unix epoch. */
    expiresAt?: number;
    /** Absent for a public post and for a reply. */
    audience?: 'followers' | {
        space: string;
    };
    hiddenBy?: 'store' | 'viewer';
}

export declare interface PostRowInput<Types extends FeedTypes = object> {
    type: 'post';
    id: IdInput;
    authorId: IdInput;
    body?: string | null | undefined;
    /** Default: the time of the import. */
    createdAt?: DateInput | null | undefined;
    editedAt?: DateInput | null | undefined;
    expiresAt?: DateInput | null | undefined;
    data?: DataInput<DataOf<Types, 'post'>> | undefined;
    /** A reply's row comes after its parent's. */
    replyTo?: IdInput | null | undefined;
    topics?: readonly string[] | null | undefined;
    mentions?: readonly IdInput[] | null | undefined;
    /** Default `'public'`, whether or not the author is private. A space's row comes before its posts. */
    audience?: 'public' | 'followers' | {
        space: IdInput;
    } | null | undefined;
    hiddenBy?: 'store' | 'viewer' | null | undefined;
}

/** A post was edited. `getPost` gives its new contents. */
export declare interface PostUpdatedEvent extends FeedEventBase, PostReach {
    type: 'post.updated';
    postId: string;
    authorId: string;
}

/** A post as one viewer sees it, with all that a page needs to draw it. */
export declare interface PostView<Types extends FeedTypes = object> extends Post<DataOf<Types, 'post'>> {
    author: User<DataOf<Types, 'user'>>;
    /** Who may see it now. A reply has the audience of its thread's first post. */
    audience: Audience;
    /** A hidden post shows only to its author, and to those who may bring it back. */
    isHidden?: true;
    expiresAt?: number;
    /** If the post is on this page because it was reposted, the first three users who brought it there. */
    repostedBy?: User<DataOf<Types, 'user'>>[];
    /** When the first of `repostedBy` reposted it, which is its place on the page. */
    repostedAt?: number;
    /**
     * The counts are the same for every viewer. A kind of reaction that nobody has given is absent. `replies` counts the
     * direct replies, and `thread` those at any depth.
     */
    counts: {
        reactions: Record<string, number | undefined>;
        replies: number;
        reposts: number;
        thread: number;
    };
    /** What this viewer has done with the post, and whether they mute its author. */
    viewer: {
        reactions: string[];
        reposted: boolean;
        muted?: true;
    };
}

export declare interface PrivacyEvent extends FeedEventBase {
    type: 'privacy.changed';
    userId: string;
    isPrivate: boolean;
}

export declare interface ProcessErrorData<T = Message> {
    stream: string;
    group: string;
    message: StreamMessageReply<T>;
    /** How many retries came before this attempt. */
    retries: number;
}

/** These fire on a consumer and on its client. `error` is what the handler threw, whatever its type. */
export declare interface ProcessingEvents {
    'process-error': [error: Error, data: ProcessErrorData];
    retry: [data: RetryMessage];
    'retry-failed': [error: Error, data: RetryFailedMessage];
    'entry-lost': [data: {
        stream: string;
        group: string;
        id: string;
    }];
    'group-recreated': [data: {
        stream: string;
        group: string;
    }];
}

export declare interface ProducerOptions {
    /** Trims the stream to this many entries on each `add`, read or not. No trimming by default. */
    maxLen?: number | undefined;
}

export declare interface QueuePage {
    /** Default 100, and up to 1,000. */
    limit?: number | undefined;
    offset?: number | undefined;
}

export declare interface QueueStats {
    isPaused: boolean;
    /** How many workers are alive. */
    workers: number;
    /** In the order of their names. */
    kinds: {
        name: string;
        counts: JobCounts;
        deadLetters: number;
    }[];
}

declare type RangeArgs = [key: RedisKey, from: RedisValue, to: RedisValue];

declare type RangeForm = Form<[key: RedisKey, from: RedisValue, to: RedisValue] | [key: RedisKey, from: RedisValue, to: RedisValue, countWord: Keyword<'COUNT'>, count: Numeric], RawEntry[]>;

declare type RankWords = [] | [rankWord: Keyword<'RANK'>, rank: Numeric];

/** At most `max` handlers start in any period of length `per`, over the whole group. Retries count too. */
export declare interface RateLimitOptions<T = unknown> {
    max: number;
    per: Duration;
    /**
     * A field or a dotted path, such as `'tenant'`. Each value there has its own limit, and entries without a value share
     * one.
     */
    by?: KeyPath<T> | undefined;
}

declare type RawAutoClaimed<Entry> = [nextId: string, entries: Entry[], deletedIds: string[]];

/** An entry as RESP2 and ioredis have it. */
declare type RawEntry<Fields = string[]> = [id: string, fields: Fields];

/** A page as RESP2 and ioredis have it. */
declare type RawPage = [cursor: string, elements: string[]];

declare type RawPendingEntry = [id: string, consumer: string, idle: number, deliveries: number];

declare type RawPendingSummary = [
pending: number,
firstId: string | null,
lastId: string | null,
consumers: [name: string, pending: string][] | null
];

declare type RawScanForm = Form<[key: RedisKey, cursor: Numeric, ...words: Words], RawPage>;

declare type RawStreams<Fields = string[]> = [key: string, entries: RawEntry<Fields>[]][];

export declare interface ReactionEvent extends Omit<RepostEvent, 'type'> {
    type: 'reacted' | 'unreacted';
    kind: string;
}

export declare interface ReactorsPage extends SlicePage {
    /** Default: every kind. */
    kind?: string | undefined;
}

export declare type ReceivedSignal<Signals, Name extends keyof Signals> = {
    [One in Name]: {
        name: One;
        data: Signals[One];
    };
}[Name];

/** A client with ioredis's habits: it connects at once, it has a `status`, and `exec` gives `[error, reply]` pairs. */
declare class Redis extends RedisClient {
    constructor(...target: ClientTarget);
    get status(): RedisStatus;
    multi(commands?: CommandList): Batch<ReplyPairs>;
    pipeline(commands?: CommandList): Batch<ReplyPairs>;
}
export { Redis }
export default Redis;

/** A connection to Redis, or to an engine in memory. */
export declare class RedisClient extends Commands<ClientEvents> {
    #private;
    constructor(...target: ClientTarget);
    /** Where the client connects, without credentials. */
    get address(): string;
    get groupName(): string | undefined;
    get clientName(): string | undefined;
    /** True from the first connection attempt until the client is closed. */
    get isOpen(): boolean;
    /** True while commands can be sent without waiting. */
    get isReady(): boolean;
    /** Optional, since the first command connects. Rejects if there is no connection within `commandTimeout`. */
    connect(...none: []): Promise<this>;
    /** Stops the workers and consumers, waits for their handlers and for queued commands, and disconnects for good. */
    close(options?: CloseOptions): Promise<void>;
    /** node-redis's and ioredis's name for `close`. */
    quit(...none: []): Promise<'OK'>;
    [Symbol.asyncDispose](): Promise<void>;
    /** Closes at once. Calls that await a reply reject with `client_closed`. */
    disconnect(...none: []): void;
    /** A new client with the same options. In memory, it shares this one's engine. */
    duplicate(overrides?: ClientOptions): this;
    /** In memory only: moves the clock, expires keys, and runs the retries, timers and ticks that fall due, in order. */
    advanceTime(by: Duration): Promise<void>;
    /** The jobs of one definition, to add, find and list. */
    jobs<Shape extends JobShape>(definition: JobDefinition<Shape>, ...extra: []): Jobs<Shape>;
    /** Inspects and controls a queue of jobs, by default `'default'`. */
    queue(name?: string, ...extra: []): JobQueue;
    /** The names of the queues that are in use under `keyPrefix`, in order. It scans all keys to find them. */
    queues(): Promise<string[]>;
    /** Makes a worker for jobs. Give it handlers with `handle`, and then call `start`. */
    createWorker(options?: WorkerOptions, ...extra: []): JobWorker;
    /** Makes a producer, which adds messages of type `T` to streams. */
    createProducer<T extends object = object>(options?: ProducerOptions): RedisProducer<T>;
    /** Lists and counts the delayed messages that wait to enter a stream. */
    timers<T = Message>(stream: string): Timers<T>;
    /** Sets, lists and removes the schedules that add to a stream at set times. */
    schedules<T extends object = object>(stream: string): Schedules<T>;
    /**
     * Moves due timers and ticks into these streams. Consumers do that anyway, so you need it only for streams that other
     * programs read.
     */
    runTimers(streams: string | readonly string[]): TimerRunner;
    /** Makes a consumer of streams, which `listen` starts. `T` is the type against which `orderBy` is checked. */
    createConsumer<T = unknown>(options?: ConsumerOptions<T>): RedisConsumer;
    /** Makes a sink, which copies a log such as Kafka's into streams, and stores no offset twice. */
    createSink(options?: SinkOptions): Sink;
    /** Joins the ids in a set, list or sorted set to their hashes. */
    loadRelated(key: string, options: LoadRelatedOptions): Promise<RelatedRow[]>;
    /** Reads a string a piece at a time. It fails if the value is missing, or changes meanwhile. */
    readStream(key: string): Readable;
    /**
     * Stores a string a piece at a time. It appears whole when the stream finishes, or not at all. `maxAgeSeconds` may
     * also be a duration such as `'1h'`, and counts from the end of the write.
     */
    writeStream(key: string, maxAgeSeconds?: number | string): Writable;
    /** Stores what passes through, as `writeStream` does. */
    writeThrough(key: string, maxAgeSeconds?: number | string): Transform;
    streamExists(stream: string): Promise<boolean>;
    /** Whether the stream has this client's group. */
    groupExists(stream: string): Promise<boolean>;
    /** Creates this client's group, and the stream if need be. By default the group starts at the end. */
    createGroup(stream: string, start?: string): Promise<string>;
    /** The entries that a group has given up on. The group defaults to this client's. */
    deadLetters<T = Message>(stream: string, group?: string): DeadLetters<T>;
    /** Inspects and controls one group of a stream, by default the client's `groupName`. */
    group<T = Message>(stream: string, name?: string): Group<T>;
    /** The names of the streams under `keyPrefix`, on every master, in order. It scans all keys to find them. */
    streams(): Promise<string[]>;
    /** Gives the stream's length, and each group's counts of unfinished entries. A missing stream counts as empty. */
    streamStats(stream: string, ...extra: []): Promise<StreamStats>;
    /**
     * Removes entries from the start of the stream, up to the first that some group has not finished. Gives their number.
     */
    trimAcknowledged(stream: string, ...extra: []): Promise<number>;
    /**
     * Gives Prometheus text: this client's counters and handler times, and gauges for the streams and queues that it
     * works on or that you name.
     */
    metrics(options?: MetricsOptions): Promise<string>;
}

export declare type RedisClientOptions = ClientOptions;

export declare type RedisClientType = RedisClient;

/** Runs a handler for each entry of its streams, at least once. Get one from `client.createConsumer()`. */
export declare class RedisConsumer extends Emitter<ConsumerEvents> {
    #private;
    readonly client: RedisClient;
    get group(): string;
    get name(): string;
    /**
     * True while the consumer is listening and its latest calls to the server have succeeded. It suits a readiness probe.
     */
    get isHealthy(): boolean;
    /** Creates the group where it is missing, and resolves once reading. It may be called again for more streams. */
    listen<T = Message>(streams: StreamToListen<T, DeliveryContext> | readonly StreamToListen<T, DeliveryContext>[]): Promise<void>;
    listen<T = Message>(streams: BatchStreamToListen<T> | readonly BatchStreamToListen<T>[]): Promise<void>;
    listen<Types extends readonly unknown[]>(streams: {
        [At in keyof Types]: AnyStreamToListen<Types[At]>;
    }): Promise<void>;
    listen(streams: readonly StreamToListen[]): Promise<void>;
    /**
     * Resolves once the group has nothing unread, running or due in this consumer's streams. Batches start without
     * their `wait` meanwhile. What is due later, such as a retry, is not waited for.
     */
    drain(options?: DrainOptions): Promise<void>;
    /**
     * Acknowledges an entry by hand, and cancels any retry of it. A handler that is still running keeps its order key and
     * its `groupConcurrency` slot until it ends.
     */
    addAckMessage(stream: string, id: string): void;
    /**
     * Hands unstarted entries back to the group, and waits up to `timeout` for running handlers. If you call it again,
     * the earliest timeout counts. Never await it inside a handler.
     */
    close(options?: CloseOptions): Promise<void>;
    [Symbol.asyncDispose](): Promise<void>;
}

export declare type RedisKey = string | Uint8Array;

export declare type RedisOptions = ClientOptions;

/** Adds messages to streams. Get one from `client.createProducer()`. */
export declare class RedisProducer<T extends object = object> {
    #private;
    /**
     * Resolves with the entry's id, or with a timer's key. Calls that resolve are stored in the order in which they
     * were made.
     */
    add(stream: string, message: T, options?: AddOptions): Promise<string>;
    /** Adds the messages in order, and resolves with their ids. If any is invalid, none is added. */
    addMany(stream: string, messages: readonly T[], options?: AddManyOptions): Promise<string[]>;
    /** Cancels a waiting timer, and frees its key. Gives false if none was waiting. */
    cancel(stream: string, key: string | number | bigint): Promise<boolean>;
}

export declare type RedisStatus = 'wait' | 'connecting' | 'connect' | 'ready' | 'reconnecting' | 'end';

export declare type RedisValue = string | Uint8Array | number;

export declare interface RelatedRow {
    id: string;
    /** `null` where none of the asked fields exists. */
    fields: Record<string, string | null> | null;
}

/** A reply was published. Replies have this event instead of `post.published`. */
export declare interface RepliedEvent extends Omit<PostPublishedEvent, 'type' | 'topicRefs'> {
    type: 'replied';
    replyTo: string;
}

export declare interface Reply<Types extends FeedTypes = object> extends PostView<Types> {
    replies: Reply<Types>[];
    /** Whether it has further replies for this viewer, which `thread` or `replies` gives for its id. */
    hasMore: boolean;
}

/** What `exec` gives on a client from `new Redis`. */
export declare type ReplyPairs = [error: Error | null, reply: unknown][];

/** `userId` has reposted a post by `authorId`, or undone that. */
export declare interface RepostEvent extends FeedEventBase {
    type: 'reposted' | 'unreposted';
    userId: string;
    postId: string;
    authorId: string;
}

export declare interface ResultOptions extends WatchOptions {
    /** Ends the wait with the code `timeout`. The job goes on. */
    timeout?: Duration | undefined;
}

export declare interface RetentionOptions {
    /** Entries of this age are removed once every group has finished them. */
    finished?: Duration | undefined;
    /** The group's dead letters are dropped `maxAge` after they failed, and the oldest when there are over `maxCount`. */
    deadLetters?: {
        maxAge?: Duration | undefined;
        maxCount?: number | undefined;
    } | undefined;
}

export declare interface RetryFailedMessage<T = Message> {
    stream: string;
    group: string;
    message: StreamMessageReply<T>;
    retries: number;
    /** When each retry began. */
    timestamps: number[];
}

/**
 * Throw this from a handler to run its job or entry again after a time, as in `throw new RetryLater('30s')`. It does
 * not count as a failure, and spends no retry.
 */
export declare class RetryLater extends FeedwireError {
    name: string;
    readonly after: Duration;
    readonly pauseGroup: boolean;
    constructor(after: Duration, options?: RetryLaterOptions);
}

export declare interface RetryLaterOptions {
    /** Also pauses the whole queue, or the whole group on this stream, until then. That suits an HTTP 429. */
    pauseGroup?: boolean | undefined;
    cause?: unknown;
}

export declare interface RetryMessage<T = Message> {
    stream: string;
    group: string;
    message: StreamMessageReply<T>;
    /** The number of the retry that is about to run. */
    retries: number;
    timestamp: number;
}

/**
 * Gives the milliseconds before the next attempt to connect. `times` counts from 1. Any result but a number closes the
 * client.
 */
export declare type RetryStrategy = (times: number, cause: Error) => unknown;

/**
 * Gives the wait after a failed attempt, synchronously. The first attempt is 1, and `error` is whatever the handler
 * threw. If the function throws or gives no duration, that is logged and the default times apply.
 */
export declare type RetryTimeFunction = (attempt: number, error: Error) => Duration;

/** A handler whose output may be `undefined` need have no `return`. */
export declare type Returned<Output> = undefined extends Output ? Output | void : Output;

/** What `export` gives. Later releases may add types of row. */
export declare type Row<Types extends FeedTypes = object> = UserRow<Types> | FollowRow | PostRow<Types> | SpaceRow<Types> | ViewerRow | NotificationRow;

/** What `import` takes. Each `Row` is one. */
export declare type RowInput<Types extends FeedTypes = object> = Row<Types> | UserRowInput<Types> | FollowRowInput | PostRowInput<Types> | SpaceRowInput<Types> | ViewerRow<IdInput, DateInput | null | undefined> | NotificationRow<IdInput, DateInput>;

export declare type ScanIteratorOptions = ScanOptions & Optional<{
    cursor: RedisKey;
}>;

declare abstract class Scanning<Events extends {
    [Name in keyof Events]: unknown[];
}> extends CommandEmitter<Events> {
    #private;
    /** The keys under `keyPrefix`, without it, from every master. */
    scanIterator(options?: ScanIteratorOptions & KeyScanOptions): AsyncGenerator<string[], void>;
    hScanIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<{
        field: string;
        value: string;
    }[], void>;
    hScanValuesIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<string[], void>;
    hScanNoValuesIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<string[], void>;
    sScanIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<string[], void>;
    zScanIterator(key: RedisKey, options?: ScanIteratorOptions): AsyncGenerator<ScoredMember[], void>;
    /** The keys under `keyPrefix`, without it, from every master. */
    scanStream(options?: ScanStreamOptions): ScanStream;
    scanBufferStream(options?: ScanStreamOptions): ScanStream;
    hscanStream(key: RedisKey, options?: ScanStreamOptions): ScanStream;
    hscanBufferStream(key: RedisKey, options?: ScanStreamOptions): ScanStream;
    sscanStream(key: RedisKey, options?: ScanStreamOptions): ScanStream;
    sscanBufferStream(key: RedisKey, options?: ScanStreamOptions): ScanStream;
    zscanStream(key: RedisKey, options?: ScanStreamOptions): ScanStream;
    zscanBufferStream(key: RedisKey, options?: ScanStreamOptions): ScanStream;
}

export declare type ScanOptions = Optional<{
    MATCH: RedisKey;
    COUNT: number;
}>;

declare namespace scans {
    export {
        ScanOptions,
        KeyScanOptions,
        RawPage,
        RawScanForm,
        KeyPage,
        both_7 as both,
        nodeRedis_6 as nodeRedis,
        ioredis_5 as ioredis
    }
}

export declare interface ScanStream extends Readable {
    /** Asks for no more pages, so that the stream ends. */
    close(): void;
}

export declare type ScanStreamOptions = Optional<{
    match: string;
    count: number;
    type: string;
    noValues: boolean;
}>;

export declare interface Schedule<T = Message> extends StoredSchedule {
    message: T;
}

export declare type ScheduleOptions<T = object> = {
    message: T;
} & ScheduleTiming;

/** The schedules that add to one stream at set times. Get them from `client.schedules()`. */
export declare class Schedules<T extends object = object> {
    #private;
    /**
     * Creates or updates a schedule, whose name may have up to 512 bytes. Its next tick stays unless the timing has
     * changed, so every replica can call this at boot.
     */
    set(name: string, schedule: ScheduleOptions<T>): Promise<void>;
    /** Lists the schedules by name. */
    list(): Promise<Schedule<object extends T ? Message : T>[]>;
    /** Removes a schedule. Gives false if there was none of that name. */
    remove(name: string): Promise<boolean>;
}

/** When a schedule ticks: by a `cron` pattern, or `every` so often. */
export declare type ScheduleTiming = {
    /** What becomes of ticks that passed while nothing was running. Default `'once'`. */
    missed?: MissedTicks | undefined;
} & ({
    /**
     * Five fields, as in `'0 9 * * Mon-Fri'`, or six with seconds first. It may use ranges that wrap (`22-2`), `L`,
     * `W` and `#`. If it restricts both the day of the month and the weekday, either may match. It may also be
     * `'@secondly'`, `'@minutely'`, `'@hourly'`, `'@daily'`, `'@weekdays'`, `'@weekends'`, `'@weekly'`, `'@monthly'`
     * or `'@yearly'`.
     */
    cron: string;
    /** An IANA name, such as `'Europe/Berlin'`. Default `'UTC'`. */
    timeZone?: string | undefined;
    /** An interval of at least 10 ms, counted from when the schedule was first set. */
    every?: undefined;
} | {
    /** Counted from when it is first set. At least 10 ms. */
    every: Duration;
    cron?: undefined;
    timeZone?: undefined;
});

/** A message does not fit its stream's `schema`, or a job's input or output does not fit its definition's. */
export declare class SchemaError extends FeedwireError {
    name: string;
    /** As the schema gave them. */
    readonly issues: readonly SchemaIssue[];
}

export declare interface SchemaIssue {
    readonly message: string;
    readonly path?: readonly (PropertyKey | {
        readonly key: PropertyKey;
    })[] | undefined;
}

export declare type SchemaResult<Output> = {
    readonly value: Output;
    readonly issues?: undefined;
} | {
    readonly issues: readonly SchemaIssue[];
};

export declare interface ScoredMember {
    value: string;
    score: number;
}

/**
 * The row of a defined command. It sends the whole script each time: with EVALSHA, a call that met NOSCRIPT would be
 * passed by later ones while it was sent again, and in a transaction it could not be sent again at all.
 */
declare function scriptRow(definition: CommandDefinition): CommandRow;

declare namespace scripts {
    export {
        scriptRow,
        EvalOptions,
        EvalForms,
        CommandDefinition,
        both_4 as both,
        nodeRedis_3 as nodeRedis,
        ioredis_2 as ioredis
    }
}

declare namespace server {
    export {
        FlushMode,
        both_3 as both
    }
}

/** A URL, `'host:port'`, a port, or the same in either peer's options. */
export declare type ServerAddress = string | number | (TransportOptions & Credentials & {
    url?: string | undefined;
    socket?: SocketOptions | undefined;
});

declare type SetExpiry = [unit: Keyword<'EX' | 'PX' | 'EXAT' | 'PXAT'>, time: Numeric];

declare type SetFlag = Keyword<'NX' | 'XX' | 'GET' | 'KEEPTTL'>;

export declare type SetOptions = Optional<{
    expiration: {
        type: 'EX' | 'PX' | 'EXAT' | 'PXAT';
        value: number;
    } | {
        type: 'KEEPTTL';
    } | 'KEEPTTL';
    condition: 'NX' | 'XX' | 'IFEQ' | 'IFNE' | 'IFDEQ' | 'IFDNE';
    matchValue: RedisKey;
    EX: number;
    PX: number;
    EXAT: number;
    PXAT: number;
    KEEPTTL: boolean;
    NX: boolean;
    XX: boolean;
    GET: boolean;
}>;

declare type SetWords = SetFlag[] | [...SetExpiry, ...SetFlag[]] | [SetFlag, ...SetExpiry, ...SetFlag[]];

/** The caller names the type of a reply that the command leaves open. */
declare type Signature<Args extends unknown[], Reply> = unknown extends Reply ? <Named = unknown>(...args: Args) => Promise<Named> : (...args: Args) => Promise<Reply>;

/** Copies a log that is ordered by offset, such as Kafka's, into streams. Get one from `client.createSink()`. */
export declare class Sink {
    #private;
    /** The name of the source's stream, without the client's `keyPrefix`. Two sources never share one. */
    keyFor(source: Source): string;
    /** The name of the stream that keeps the source's invalid messages, each with its bytes and the reason. */
    invalidKeyFor(source: Source): string;
    /** Stores the messages in order. Those that are stored already are skipped, and invalid ones are kept apart. */
    write(source: Source, messages: readonly SinkMessage[]): Promise<SinkResult>;
    /** The totals of the writes that have settled, those that failed part of the way included. */
    stats(): SinkStats;
}

/** Bytes stay bytes, and all else is stored as text. */
export declare type SinkHeaderValue = string | Uint8Array | number | bigint | boolean | Date;

export declare interface SinkMessage {
    /** From 0 to 2^64 - 1. Past 2^53 - 1, give a bigint or its digits. */
    offset: number | bigint | string;
    /** `null` is a tombstone. An object is stored as JSON. */
    payload: string | Uint8Array | object | null;
    key?: SinkHeaderValue | object | null | undefined;
    /** An array is a repeated header. */
    headers?: Record<string, SinkHeaderValue | readonly SinkHeaderValue[] | null | undefined> | undefined;
    /** A whole number, stored in the log's own unit. A `Date` is stored as epoch milliseconds. */
    timestamp?: number | bigint | string | Date | undefined;
}

export declare interface SinkOptions {
    /** The start of every key. Default `'sink:'`. */
    prefix?: string | undefined;
    /** Whether an entry's id is `<offset>-1`, which makes a batch safe to write again. Default true. */
    deterministicIds?: boolean | undefined;
    /**
     * What a payload must be, and how a consumer gets it: parsed, as a string or as bytes. The default, `'auto'`, takes
     * both JSON and plain text.
     */
    payloadFormat?: 'auto' | 'json' | 'text' | 'raw' | undefined;
    /** Whether entries also hold their source, offset and timestamp. Default true. */
    includeMetadata?: boolean | undefined;
    /** How long to wait for each reply. Default `'5s'`. */
    responseTimeout?: Duration | undefined;
    /** How often to try when the connection fails or times out. Default 3. */
    maxAttempts?: number | undefined;
}

export declare interface SinkResult {
    written: number;
    duplicates: number;
    /** How many messages went to the stream that `invalidKeyFor` names. */
    invalid: number;
    /** Only if there are any. */
    invalidMessages?: {
        offset: string;
        reason: string;
    }[];
}

export declare interface SinkStats extends Omit<SinkResult, 'invalidMessages'> {
    retries: number;
}

export declare interface SkippedRow {
    /** From 1. */
    row: number;
    /** Such as `post "p1"`. */
    name: string;
    reason: string;
}

/** One page of a list. Only the last page is short. */
export declare interface Slice<Item> {
    items: Item[];
    /** The `cursor` of the next page, or `null` at the end. It is opaque, and safe in a URL. */
    next: string | null;
}

/** Chooses a page of one of a viewer's lists. Both fields may be strings, as they come from a query. */
export declare interface SlicePage {
    /** At most 1,000. The default of 20 also replaces what is not a number of 1 or more. */
    limit?: number | string | undefined;
    /** The `next` of the page before. */
    cursor?: string | null | undefined;
}

export declare interface SocketOptions extends TransportOptions, TlsOptions, FixedSocketOptions {
    keepAliveInitialDelay?: Duration | undefined;
    /** The milliseconds before the next attempt to connect. `false` or an `Error` closes the client. Counts from 0. */
    reconnectStrategy?: false | number | ((retries: number, cause: Error) => false | Error | number) | undefined;
}

declare namespace sortedSets {
    export {
        NewMembers,
        RangeArgs,
        WeightedKeys,
        ZRangeOptions,
        ZStoreOptions,
        ZAddOptions,
        both_5 as both,
        nodeRedis_4 as nodeRedis,
        ioredis_3 as ioredis
    }
}

export declare type SortOptions = Optional<{
    BY: RedisKey;
    LIMIT: Limit;
    GET: OneOrMany<RedisKey>;
    DIRECTION: 'ASC' | 'DESC';
    ALPHA: boolean;
}>;

/** One partition of a log. */
export declare interface Source {
    stream: string;
    topic: string;
    partition: number;
}

/** A club, a team or a creator's subscribers. */
export declare interface Space<Data = Json> {
    id: string;
    /** A private space exists only for its members. */
    isPrivate: boolean;
    createdAt: number;
    data?: Data;
}

export declare interface SpaceEvent extends FeedEventBase {
    type: 'space.created' | 'space.updated' | 'space.deleted';
    spaceId: string;
}

/** A space as `createSpace` takes one. */
export declare interface SpaceInput<Data = Json> {
    /** It obeys the same rules as a user's id. */
    id: IdInput;
    /** Default: true. Anybody can read a space that is not private, but only members write in it. */
    isPrivate?: boolean | undefined;
    /** Up to 64 KiB as JSON, and 128 levels deep. */
    data?: Data | undefined;
}

export declare type SpaceRole = 'member' | 'admin';

export declare interface SpaceRow<Types extends FeedTypes = object> {
    type: 'space';
    id: string;
    isPrivate: boolean;
    createdAt: number;
    data?: DataOf<Types, 'space'>;
}

export declare interface SpaceRowInput<Types extends FeedTypes = object> {
    type: 'space';
    id: IdInput;
    /** Default `true`. */
    isPrivate?: boolean | null | undefined;
    /** Default: the time of the import. */
    createdAt?: DateInput | null | undefined;
    data?: DataInput<DataOf<Types, 'space'>> | undefined;
}

/** Durable steps. A handler runs again from the top after each sleep or failure, and finished steps return at once. */
export declare interface Step<Signals extends object = Record<string, unknown>> {
    /** Runs `work` and stores its result. It runs at least once, and never again after its result is stored. */
    run<Result>(name: string, work: (context: StepContext) => Result | PromiseLike<Result>, options?: StepOptions<Result>): Promise<Result>;
    /** Waits for a duration, or until a date. The job holds no slot and no memory meanwhile. */
    sleep(name: string, time: Duration | Date): Promise<void>;
    /**
     * Waits for `job.send`. It takes the oldest unread signal with one of these names, or gives `null` at the timeout.
     */
    waitFor<Name extends keyof Signals & string>(signals: Name | readonly Name[], options: {
        timeout: Duration;
    }): Promise<ReceivedSignal<Signals, Name> | null>;
    /** Runs a child job and gives its output. It throws if the child fails, is cancelled or expires. */
    call<Child extends JobShape>(name: string, definition: JobDefinition<Child>, ...input: ValueAnd<NoInfer<Child>['input'], []>): Promise<Child['output']>;
    /** Runs a child job for each input, and gives their outcomes in order, as `Promise.allSettled` does. */
    callMany<Child extends JobShape>(name: string, definition: JobDefinition<Child>, inputs: readonly NoInfer<Child>['input'][]): Promise<PromiseSettledResult<Child['output']>[]>;
}

export declare interface StepContext {
    /** The same for each attempt of this step, and unique to it and to this run of the job. Use it for idempotency. */
    readonly key: string;
    readonly signal: AbortSignal;
}

export declare interface StepOptions<Result> {
    /** Runs if the job later fails for good or is cancelled. Its `key` differs from the step's. */
    undo?: ((result: Result, context: StepContext) => unknown) | undefined;
}

export declare interface StepStatus {
    name: string;
    kind: 'run' | 'sleep' | 'waitFor' | 'call';
    /**
     * A `run` is listed once it has finished, and is `'failed'` if the handler caught its error and went on. A `call` is
     * `'failed'` if its child was.
     */
    state: 'waiting' | 'completed' | 'failed' | 'undone';
    startedAt: number;
    endedAt?: number;
    /** When a sleep ends, or a wait times out. */
    dueAt?: number;
    /** The signals that it waits for. */
    signals?: string[];
}

export declare interface StoredError {
    name: string;
    /** Up to 1,024 characters. */
    message: string;
    /** Up to 2,048 characters. */
    stack?: string;
    /** The chain of causes, as text of up to 512 characters. */
    cause?: string;
}

/** A schedule as the server has it. */
export declare interface StoredSchedule {
    name: string;
    cron?: string;
    timeZone?: string;
    /** In milliseconds. */
    every?: number;
    /** Absent for `'once'`. */
    missed?: MissedTicks;
    /** The next tick, in epoch milliseconds. It is in the past while no consumer or worker is running. */
    nextAt: number;
}

/** A failure of a feed store's call. */
export declare class StoreError extends FeedwireError {
    name: string;
    /** For `import`, the number of the row that stopped it, counted from 1. The rows before it were imported. */
    readonly row?: number;
}

export declare interface StreamEntries {
    name: string;
    messages: StreamEntry[];
}

/** An entry as node-redis has it. */
export declare interface StreamEntry {
    id: string;
    message: Record<string, string>;
}

export declare interface StreamInfo {
    length: number;
    'radix-tree-keys': number;
    'radix-tree-nodes': number;
    'last-generated-id': string;
    'max-deleted-entry-id': string;
    'entries-added': number;
    'recorded-first-entry-id': string;
    groups: number;
    'first-entry': StreamEntry | null;
    'last-entry': StreamEntry | null;
}

export declare type StreamMessageData = Record<string, string>;

/** redis-streams-nodejs's names. */
export declare type StreamMessageId = string;

export declare interface StreamMessageReply<T = Message> {
    id: string;
    message: T;
}

export declare type StreamProcessingFunction<T> = (data: StreamMessageReply<T>, stream: string) => unknown;

declare namespace streams {
    export {
        RangeForm,
        ClaimArgs,
        both_8 as both,
        nodeRedis_7 as nodeRedis,
        ioredis_6 as ioredis
    }
}

export declare interface StreamStats {
    length: number;
    /** Messages that wait to enter the stream. */
    timers: number;
    /** How many timers and schedules are due, and have not been moved into the stream. */
    overdueTimers: number;
    /** Milliseconds since the first of those was due. `null` if there is none. */
    overdueAge: number | null;
    /** For a stream with no group, the milliseconds since its first entry was added. Otherwise `null`. */
    oldestAge: number | null;
    /** In the order of their names. */
    groups: GroupStats[];
}

/** Streams whose handlers may each declare their own type of message. */
export declare type StreamsToListen<T = object> = StreamToListen<T>[];

export declare interface StreamToListen<T = object, Context = HandlerContext> {
    /** The stream's key, without the client's `keyPrefix`. */
    name: string;
    /** Where a new group starts: `'0-0'` (the default) at the beginning, `'>'` at the end, or after an entry's id. */
    id?: string | undefined;
    /**
     * Checks each message, and gives the handler its output. A message that does not fit becomes a dead letter at once.
     * If the schema throws, the entry is retried.
     */
    schema?: MessageSchema<T> | undefined;
    batch?: undefined;
    /** The handler. The entry is acknowledged when this returns or resolves, and is retried if it throws or rejects. */
    executable(data: StreamMessageReply<T>, stream: string, context: Context): unknown;
}

declare namespace strings {
    export {
        SetFlag,
        SetExpiry,
        SetWords,
        SetOptions,
        GetExOptions,
        both_6 as both,
        nodeRedis_5 as nodeRedis,
        ioredis_4 as ioredis
    }
}

export declare interface SubscribeOptions {
    /** An `eventId` to resume after. Default: only posts that are stored from now on. */
    after?: string | undefined;
    /** Ends the iteration, without an error. */
    signal?: AbortSignal | undefined;
}

/** A user's new feed posts, or a viewer's live items. It runs until its loop is left, its signal aborts, or its store closes. */
export declare interface Subscription<Item = LivePost> extends AsyncIterableIterator<Item>, AsyncDisposable {
    /**
     * Resolves once the subscription has started, so that no later change can be missed. It gives an `eventId` that you
     * can use as `after` until the first item comes.
     */
    ready(): Promise<string>;
}

export declare interface TailOptions {
    /** The id after which entries are given: `'0'` for all of them. Default `'$'`, those added after the call. */
    from?: string | undefined;
    /** Ends the iteration. */
    signal?: AbortSignal | undefined;
}

/** Its `items` are the direct replies to `post`, and `next` leads to more of those. */
export declare interface Thread<Types extends FeedTypes = object> extends Slice<Reply<Types>> {
    /** From the thread's first post down to the parent. */
    ancestors: PostView<Types>[];
    post: PostView<Types>;
}

/** The options of `thread`. Numbers may be strings, as they come from a query. */
export declare interface ThreadOptions {
    /** The order of each post's replies. `'best'` goes by their reactions and replies. Default `'oldest'`. */
    sort?: 'oldest' | 'newest' | 'best' | undefined;
    /** How many levels of replies. Default 3, and at most 32. */
    depth?: number | string | undefined;
    /** How many replies to each post. Default 100. A page has at most 1,000 in all, and the upper levels come first. */
    limit?: number | string | undefined;
    /** The `next` of the page before. */
    cursor?: string | null | undefined;
}

export declare interface Timer<T = Message> {
    key: string;
    /** Epoch milliseconds, on the server's clock. */
    dueAt: number;
    message: T;
    /** Only if it has any. */
    headers?: Readonly<Record<string, string>>;
}

export declare interface TimerPage {
    /** From 1 to 1,000. Default 100. */
    limit?: number | undefined;
    /** The last timer of the page before, or its key. */
    after?: Pick<Timer, 'key' | 'dueAt'> | string | number | bigint | undefined;
    /** How many to pass over first. */
    offset?: number | undefined;
}

/** Moves the due timers and ticks of some streams, and keeps the process alive. Get one from `client.runTimers()`. */
export declare class TimerRunner {
    #private;
    /** Waits up to `timeout` for a move that is under way. */
    close(options?: CloseOptions): Promise<void>;
    [Symbol.asyncDispose](): Promise<void>;
}

/** The messages that wait to enter one stream. Get them from `client.timers()`. */
export declare class Timers<T = Message> {
    #private;
    count(): Promise<number>;
    /** A page of timers, soonest first. It is short only when nothing is left. */
    list(page?: TimerPage): Promise<Timer<T>[]>;
}

export declare interface TlsOptions {
    /** The authorities to trust, in place of Node's, the system's and those of `NODE_EXTRA_CA_CERTS`. */
    ca?: Pem | undefined;
    /** A client certificate, with `key`. */
    cert?: Pem | undefined;
    key?: Pem | undefined;
    /** The name that the server's certificate must have. Default: the host. */
    servername?: string | undefined;
    /** `false` accepts any certificate, and so any impostor. */
    rejectUnauthorized?: boolean | undefined;
    minVersion?: string | undefined;
    maxVersion?: string | undefined;
}

export declare interface TopicEvent extends FeedEventBase {
    type: 'topic.followed' | 'topic.unfollowed';
    userId: string;
    /** One reference. `store.topicsOf(event)` gives its name. */
    topicRefs: string[];
}

/**
 * A post's score is (1 + its weighted counts) × 2^(−age / `halfLife`). With a `cursor`, leave the other options out or
 * repeat the first page's.
 */
export declare interface TopOptions extends SlicePage {
    /** Ranks this topic's posts instead of the viewer's home. */
    topic?: string | undefined;
    /** The greatest age of a post. Default `'2d'`. */
    window?: Duration | undefined;
    /** The time in which a post's score halves. Default `'6h'`. */
    halfLife?: Duration | undefined;
    /** What each count is worth, from 0 to 10⁹. Default `{ reaction: 1, repost: 2, reply: 3 }`. */
    weights?: {
        reaction?: number | undefined;
        repost?: number | undefined;
        reply?: number | undefined;
    } | undefined;
}

export declare interface TransportOptions {
    host?: string | undefined;
    port?: number | string | undefined;
    /** A Unix socket. */
    path?: string | undefined;
    /** The IP version: 4, 6, or 0 for either. */
    family?: number | string | undefined;
    tls?: boolean | TlsOptions | undefined;
    /** How long one attempt to connect may take. Default: nine tenths of `commandTimeout`. */
    connectTimeout?: Duration | undefined;
    /** How long a socket may idle before TCP probes it. Default `'30s'`. `false` for no probes. */
    keepAlive?: Duration | boolean | undefined;
}

export declare type TypeIn<Types, Name extends string, Otherwise = unknown> = Name extends keyof Types ? Types[Name] : Otherwise;

/**
 * Throw this from a handler to give up without the remaining retries. A job fails, and an entry becomes a dead letter.
 */
export declare class UnrecoverableError extends FeedwireError {
    name: string;
    constructor(message?: string, options?: {
        cause?: unknown;
    });
}

/** A job whose types are not known. */
export declare interface UntypedJob extends JobShape {
    signals: Record<string, unknown>;
}

export declare interface User<Data = Json> {
    id: string;
    /** Empty for a user who has none. */
    handle: string;
    /** Milliseconds since the Unix epoch. */
    createdAt: number;
    data?: AsJson<Data>;
}

/** A field that is left out stays as it is. */
export declare interface UserChanges<Data = Json> {
    /** With `strict: false`, `''` or `null` takes the handle away. */
    handle?: string | null | undefined;
    /** Replaces the data whole. `null` removes it. */
    data?: Data | null | undefined;
}

/** A user has changed. The event has no handle, so that deleting the user leaves none behind. Use `getUser`. */
export declare interface UserEvent<Type extends `user.${'created' | 'updated' | 'deleted' | 'suspended' | 'unsuspended'}`> extends FeedEventBase {
    type: Type;
    userId: string;
}

/** A user as `createUser` takes one. */
export declare interface UserInput<Data = Json> {
    /** 1 to 64 of `A-Z a-z 0-9 _ . : -`. With `strict: false`, up to 256 bytes of any text. */
    id: IdInput;
    /**
     * A letter and then up to 19 of `a-z 0-9 _`, stored in lower case. With `strict: false`, up to 253 characters
     * without spaces, kept as typed, and optional.
     */
    handle?: string | undefined;
    /** Up to 64 KiB as JSON, and 128 levels deep. */
    data?: Data | undefined;
    /** Only followers see the user's posts, and a viewer's follow is a request. `unsupported` on Cassandra. */
    isPrivate?: boolean | undefined;
}

export declare interface UserRow<Types extends FeedTypes = object> extends User<DataOf<Types, 'user'>> {
    type: 'user';
}

export declare interface UserRowInput<Types extends FeedTypes = object> {
    type: 'user';
    id: IdInput;
    handle?: string | null | undefined;
    /** Default: the time of the import. */
    createdAt?: DateInput | null | undefined;
    data?: DataInput<DataOf<Types, 'user'>> | undefined;
}

export declare interface UserView<Types extends FeedTypes = object> extends User<DataOf<Types, 'user'>> {
    isPrivate: boolean;
    counts: FollowCounts;
    /**
     * `followedBy` says whether the user follows the viewer. The other fields say what the viewer has done to the user.
     */
    viewer: {
        following: boolean;
        followedBy: boolean;
        requested: boolean;
        muted: boolean;
        blocked: boolean;
    };
}

/** A value and what follows it, where a value that may be `undefined` can be left out. */
export declare type ValueAnd<Value, Rest extends unknown[]> = undefined extends Value ? [value?: Value, ...rest: Rest] : [value: Value, ...rest: Rest];

/**
 * Acts and reads as one user, under the rules of a social network. `store.as` gives one. What the user may not see
 * does not exist for them. Every write but `publish` may be repeated, and then changes nothing.
 */
export declare class Viewer<Types extends FeedTypes = object> {
    #private;
    readonly id: string;
    /**
     * Publishes a post or a reply, and notifies those whom it mentions or answers. `now` becomes `createdAt`, and
     * defaults to the server's clock.
     */
    publish(post: ViewerPostInput<DataInput<DataOf<Types, 'post'>>>, now?: number | Date): Promise<PostView<Types>>;
    /** Changes the given fields of the viewer's own post. */
    edit(postId: IdInput, changes: ViewerPostChanges<DataInput<DataOf<Types, 'post'>>>): Promise<PostView<Types>>;
    /** Deletes the viewer's own post, with all the replies beneath it. A missing post is not an error. */
    delete(postId: IdInput): Promise<void>;
    /**
     * Hides a reply under the viewer's own post, or any post in a space of which the viewer is an admin, or brings it
     * back. It is then seen only by its author and by those who may bring it back.
     */
    setHidden(postId: IdInput, isHidden: boolean): Promise<void>;
    /**
     * Adds a reaction, by default `'like'`. A kind may have up to 64 bytes, and letter case counts. A user may give a
     * post several kinds.
     */
    react(postId: IdInput, kind?: string, now?: number | Date): Promise<PostView<Types>>;
    /** Removes a reaction, even from a post that the viewer can no longer see. It then gives `null`. */
    unreact(postId: IdInput, kind?: string): Promise<PostView<Types> | null>;
    /**
     * Shares a post with the viewer's followers. It is `forbidden` for a reply, and for a post that not everybody can
     * see.
     */
    repost(postId: IdInput, now?: number | Date): Promise<PostView<Types>>;
    /** Removes a repost, even of a post that the viewer can no longer see. It then gives `null`. */
    unrepost(postId: IdInput): Promise<PostView<Types> | null>;
    /** Follows a user. A private user gets a request instead, which grants nothing until they accept it. */
    follow(userId: IdInput, now?: number | Date): Promise<FollowState>;
    /** Stops following a user, or withdraws a request. */
    unfollow(userId: IdInput): Promise<void>;
    /** Ends that user's follow of the viewer. */
    removeFollower(userId: IdInput): Promise<void>;
    /** Only followers see a private user's posts and the replies beneath them. Existing followers and requests stay. */
    setPrivate(isPrivate: boolean): Promise<void>;
    /** Those who ask to follow the viewer, newest first. */
    requests(page?: SlicePage): Promise<Slice<User<DataOf<Types, 'user'>>>>;
    /** Accepts that user's request to follow. Without a request, it does nothing. */
    accept(userId: IdInput): Promise<void>;
    /** Rejects that user's request to follow. Without a request, it does nothing. */
    reject(userId: IdInput): Promise<void>;
    /** Ends both follows and any request, and hides each user from the other. One who is blocked can block back. */
    block(userId: IdInput): Promise<void>;
    unblock(userId: IdInput): Promise<void>;
    /**
     * Hides the user's posts, replies and reposts from `home`, `topic`, `space`, `top`, `replies`, `thread` and `live`,
     * and stops their notifications. The user is not told.
     */
    mute(userId: IdInput, options?: MuteOptions): Promise<void>;
    unmute(userId: IdInput): Promise<void>;
    /** The users whom the viewer has blocked, by id. */
    blocked(page?: SlicePage): Promise<Slice<User<DataOf<Types, 'user'>>>>;
    /** The users whom the viewer has muted, by when the mute ends. */
    muted(page?: SlicePage): Promise<Slice<User<DataOf<Types, 'user'>>>>;
    /** Brings the topic's posts into `home`. A user can follow 1,000. */
    followTopic(name: string): Promise<void>;
    unfollowTopic(name: string): Promise<void>;
    /** The followed topics by name, each as it was typed. */
    topics(page?: SlicePage): Promise<Slice<string>>;
    /**
     * The viewer's own posts, their followees' posts and reposts, and the posts of their topics and spaces. The newest
     * come first, and each post shows once.
     */
    home(page?: SlicePage): Promise<HomeSlice<Types>>;
    /** How many posts have come into home above a page's `head`. It counts up to 100. */
    countNew(head: string): Promise<number>;
    /** A user's posts and reposts, newest first. For a private user, only their followers get any. */
    posts(userId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>>;
    /** A topic's posts, newest first. */
    topic(name: string, page?: SlicePage): Promise<Slice<PostView<Types>>>;
    /** The direct replies, oldest first. */
    replies(postId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>>;
    /** A post with all the posts above it, and a tree of the replies beneath it. `null` if the viewer cannot see it. */
    thread(postId: IdInput, options?: ThreadOptions): Promise<Thread<Types> | null>;
    /** A user's replies in all threads, newest first. */
    repliesBy(userId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>>;
    /** The posts to which the viewer has reacted, the latest first. For any other user it is `forbidden`. */
    reactedBy(userId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>>;
    /** A space's posts, newest first. A private space exists only for its members. */
    space(spaceId: IdInput, page?: SlicePage): Promise<Slice<PostView<Types>>>;
    /** A space's members, the latest to join first. */
    members(spaceId: IdInput, page?: SlicePage): Promise<Slice<Member<Types>>>;
    /** The spaces of which the viewer is a member, by id. */
    spaces(page?: SlicePage): Promise<Slice<Membership<Types>>>;
    /** Ranks the newest 1,000 posts of home or of a topic. Later pages keep the first one's order for 15 minutes. */
    top(options?: TopOptions): Promise<Slice<PostView<Types>>>;
    /** Gives a post, or `null` if it does not exist or the viewer may not see it. */
    post(postId: IdInput): Promise<PostView<Types> | null>;
    /** Up to 1,000 posts in the order given, with `null` for each that does not exist for the viewer. */
    getPosts(ids: readonly IdInput[]): Promise<(PostView<Types> | null)[]>;
    /** Those who have reacted, newest first and each once. */
    reactors(postId: IdInput, page?: ReactorsPage): Promise<Slice<User<DataOf<Types, 'user'>>>>;
    /** Gives a user, or `null` if they do not exist or are hidden from the viewer. */
    user(userId: IdInput): Promise<UserView<Types> | null>;
    /** Like `user`, but by handle, ignoring letter case and a leading `@`. */
    userByHandle(handle: string): Promise<UserView<Types> | null>;
    /** Up to 1,000 users in the order given, with `null` for each that does not exist for the viewer. */
    getUsers(ids: readonly IdInput[]): Promise<(UserView<Types> | null)[]>;
    /** A user's followers, the latest first. For a private user, only they and their followers get any. */
    followers(userId: IdInput, page?: SlicePage): Promise<Slice<UserView<Types>>>;
    /** Those whom a user follows, as in `followers`. */
    following(userId: IdInput, page?: SlicePage): Promise<Slice<UserView<Types>>>;
    /** The viewer's inbox, newest first. It keeps the newest 1,000 groups. */
    notifications(page?: SlicePage): Promise<NotificationSlice<Types>>;
    /** The number of unread groups. It may trail a deletion or an expiry by two seconds. */
    unreadCount(): Promise<number>;
    /** Marks notifications as read: all, those up to a page's `upTo`, or those with these ids. Gives the number still unread. */
    markRead(which?: string | {
        ids: readonly string[];
    } | null): Promise<number>;
    /**
     * Switches types of notification on or off, as in `{ reaction: false }`. Other types keep their setting, and earlier
     * notifications stay. Up to 100 types can be off.
     */
    setNotifications(types: Partial<NotificationSettings>): Promise<void>;
    notificationSettings(): Promise<NotificationSettings>;
    /** The changes to what `home` and `notifications` show, as they happen. Needs the store's `events` option. */
    live(options?: SubscribeOptions): Subscription<LiveItem<Types>>;
}

export declare type ViewerPostChanges<Data = Json> = PostChanges<Data>;

/** A post as a viewer's `publish` takes one. */
export declare type ViewerPostInput<Data = Json> = Omit<PostInput<Data>, 'authorId'>;

/** What `userId` has done as a viewer. A `request` is to follow `otherId`, and a `topic` is one that they follow. */
export declare type ViewerRow<Id = string, Time = number> = {
    userId: Id;
} & ({
    type: 'reaction';
    postId: Id;
    kind?: string;
    createdAt?: Time;
} | {
    type: 'repost';
    postId: Id;
    createdAt?: Time;
} | {
    type: 'request';
    otherId: Id;
    createdAt?: Time;
} | {
    type: 'block';
    otherId: Id;
} | {
    type: 'mute';
    otherId: Id;
    until?: Time;
} | {
    type: 'topic';
    topic: string;
} | {
    type: 'private' | 'suspended';
} | {
    type: 'member';
    spaceId: Id;
    role?: 'member' | 'admin';
    createdAt?: Time;
} | {
    type: 'notificationsOff';
    notificationType: string;
} | {
    type: 'notificationKey';
    notificationType: string;
    key: Id;
    createdAt?: Time;
});

/** A viewer who is not logged in, and so can only read. `store.as(null)` gives one. */
export declare type Visitor<Types extends FeedTypes = object> = {
    readonly id: null;
} & Pick<Viewer<Types>, 'home' | 'countNew' | 'posts' | 'topic' | 'top' | 'space' | 'members' | 'spaces' | 'post' | 'getPosts' | 'thread' | 'replies' | 'repliesBy' | 'reactors' | 'user' | 'userByHandle' | 'getUsers' | 'followers' | 'following' | 'requests' | 'blocked' | 'muted' | 'topics' | 'notifications' | 'notificationSettings' | 'unreadCount' | 'live'>;

/** Why a job that is due is not running. A run that waits behind another run of its id has no reason. */
export declare type WaitReason = 'paused' | 'no_worker' | 'no_handler' | 'concurrency' | 'tenant_concurrency' | 'rate_limit';

export declare interface WatchOptions {
    /** Ends the wait with the signal's reason. The job goes on. */
    signal?: AbortSignal | undefined;
}

declare type WeightedKeys = OneOrMany<RedisKey> | OneOrMany<{
    key: RedisKey;
    weight: number;
}>;

export declare type WithInput<Input> = undefined extends Input ? {
    input?: Input;
} : {
    input: Input;
};

/** A command's remaining words. An array may stand only where the command takes a list. */
declare type Words = OneOrMany<RedisValue>[];

export declare interface WorkerEvents {
    completed: [job: EndedJob & {
        output: unknown;
    }];
    /** The job has failed for good. An attempt that will be retried fires no event. */
    failed: [job: EndedJob & {
        error: Error;
    }];
    /** A call to the server has failed. The worker retries it by itself. */
    error: [error: FeedwireError];
}

export declare interface WorkerOptions {
    /** How many handlers run at once in this worker. Default 10. */
    concurrency?: number | undefined;
    /**
     * How many jobs run at once in each queue, over all workers. Give all workers the same limits, since the last to
     * start sets them.
     */
    queueConcurrency?: number | undefined;
    /** How many of one tenant's jobs run at once in each queue, over all workers, kinds and priorities. */
    tenantConcurrency?: number | undefined;
    /** How often handlers start in each queue, over all workers. */
    rateLimit?: JobRateLimit | undefined;
    /** How often one tenant's jobs start in each queue, over all workers. */
    tenantRateLimit?: JobRateLimit | undefined;
    /**
     * How long after a worker dies or loses its connection others take its jobs over. It does not limit how long a
     * handler may run. Default `'30s'`.
     */
    claimAfter?: Duration | undefined;
    /** How often a job can be taken over from a dead worker. The next time it fails as `stalled`. Default 2. */
    maxStalls?: number | undefined;
    /** Makes `start` wait for a server that is down, instead of rejecting. */
    waitForServer?: boolean | undefined;
}

export declare type XAddOptions = Optional<{
    TRIM: {
        threshold: Numeric;
    } & Optional<{
        strategy: 'MAXLEN' | 'MINID';
        strategyModifier: '=' | '~';
        limit: number;
        policy: DeletionPolicy;
    }>;
    policy: DeletionPolicy;
    IDMP: {
        pid: RedisKey;
        iid: RedisKey;
    };
    IDMPAUTO: {
        pid: RedisKey;
    };
}>;

export declare type XClaimOptions = Optional<{
    IDLE: number;
    TIME: number | Date;
    RETRYCOUNT: number;
    FORCE: boolean;
    LASTID: RedisKey;
}>;

export declare type XReadGroupOptions = XReadOptions & Optional<{
    NOACK: boolean;
    CLAIM: number;
}>;

export declare type XReadOptions = Optional<{
    COUNT: number;
    BLOCK: number;
    MAXCOUNT: number;
    MAXSIZE: number;
}>;

export declare type XReadStreams = OneOrMany<{
    key: RedisKey;
    id: RedisKey;
}>;

export declare type XTrimOptions = Optional<{
    strategyModifier: '=' | '~';
    LIMIT: number;
    policy: DeletionPolicy;
}>;

export declare type ZAddOptions = Optional<{
    condition: 'NX' | 'XX';
    comparison: 'LT' | 'GT';
    NX: boolean;
    XX: boolean;
    LT: boolean;
    GT: boolean;
    CH: boolean;
}>;

export declare type ZRangeOptions = Optional<{
    BY: 'SCORE' | 'LEX';
    REV: boolean;
    LIMIT: Limit;
}>;

declare type ZStoreOptions = Optional<{
    AGGREGATE: 'SUM' | 'MIN' | 'MAX';
}>;

export { }
