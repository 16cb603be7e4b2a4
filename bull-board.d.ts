// Generated from src/js by `npm run types`.

import type { AppJobScheduler } from '@bull-board/api/typings/app';
import type { BaseAdapter as BaseAdapter_2 } from '@bull-board/api/dist/queueAdapters/base.js';
import type { BullBoardRequest } from '@bull-board/api/typings/app';
import type { JobCleanStatus } from '@bull-board/api/typings/app';
import type { JobCounts } from '@bull-board/api/typings/app';
import type { JobStatus } from '@bull-board/api/typings/app';
import type { QueueAdapterOptions } from '@bull-board/api/typings/app';
import type { QueueJob } from '@bull-board/api/typings/app';
import { RedisClient } from 'feedwire';
import type { Status } from '@bull-board/api/typings/app';

/** The class's own file has moved between versions of bull-board, but this subclass has not. */
declare const BaseAdapter: typeof BaseAdapter_2;

/** Shows one group of one stream as a queue in bull-board. It needs no consumer in this process. */
export declare class FeedwireAdapter extends BaseAdapter {
    #private;
    constructor(client: RedisClient, stream: string, group?: string, options?: FeedwireAdapterOptions);
    getName(): string;
    /** A group is hidden until it exists, and after it is destroyed. */
    isVisible(request: BullBoardRequest): Promise<boolean>;
    getStatuses(): Status[];
    getJobStatuses(): JobStatus[];
    /** A count that the server cannot tell is left out. */
    getJobCounts(): Promise<JobCounts>;
    getJobs(statuses: JobStatus[], start?: number, end?: number): Promise<QueueJob[]>;
    getJob(id: string): Promise<QueueJob | undefined>;
    isPaused(): Promise<boolean>;
    pause(): Promise<void>;
    resume(): Promise<void>;
    promoteAll(): Promise<void>;
    /** What failed in the last `graceTimeMs` stays, since whoever pressed the button has not seen it. */
    clean(status: JobCleanStatus, graceTimeMs: number): Promise<void>;
    obliterate(): Promise<void>;
    getJobSchedulers(): Promise<Omit<AppJobScheduler, 'queueName'>[]>;
    getJobSchedulersCount(): Promise<number>;
    removeJobScheduler(name: string): Promise<boolean>;
    getRedisInfo(): Promise<string | null>;
    getJobLogs(): Promise<string[]>;
    getGlobalConcurrency(): Promise<null>;
    setGlobalConcurrency(): Promise<never>;
    addJob(): Promise<never>;
    empty(): Promise<never>;
    getMetrics(): Promise<never>;
    updateJobScheduler(): Promise<never>;
    runJobSchedulerNow(): Promise<never>;
}

export declare type FeedwireAdapterOptions = Partial<Omit<QueueAdapterOptions, 'jobDataSchema' | 'allowCompletedRetries'>>;

/** An adapter for each group that exists now, of the given streams or of all. */
export declare function groupAdapters(client: RedisClient, given?: Omit<FeedwireAdapterOptions, 'displayName'> & {
    streams?: readonly string[];
}): Promise<FeedwireAdapter[]>;

export { }
