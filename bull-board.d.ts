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

declare const BaseAdapter: typeof BaseAdapter_2;

/** What the adapters of groups and of job queues have in common. */
declare abstract class BoardQueue extends BaseAdapter {
    #private;
    constructor(client: RedisClient, name: string, options: FeedwireAdapterOptions | undefined);
    getName(): string;
    /** The board always offers its Redis button, and its page goes blank on any answer but figures. */
    getRedisInfo(): Promise<string>;
    getJobSchedulersCount(): Promise<number>;
    getJobLogs(_id: string): Promise<string[]>;
    getGlobalConcurrency(): Promise<null>;
    getMetrics(): Promise<never>;
    updateJobScheduler(): Promise<never>;
    runJobSchedulerNow(): Promise<never>;
}

/** Shows one group of one stream as a queue in bull-board. It needs no consumer in this process. */
export declare class FeedwireAdapter extends BoardQueue {
    #private;
    constructor(client: RedisClient, stream: string, group?: string, options?: FeedwireAdapterOptions);
    /** A group is hidden until it exists, and after it is destroyed. */
    isVisible(request: BullBoardRequest): Promise<boolean>;
    getStatuses(): Status[];
    getJobStatuses(): JobStatus[];
    /** A count must be a number, so this is where a lower bound is marked. */
    getDescription(): string;
    getJobCounts(): Promise<JobCounts>;
    getJobs(tabs: JobStatus[], start?: number, end?: number): Promise<QueueJob[]>;
    getJob(id: string): Promise<QueueJob | undefined>;
    isPaused(): Promise<boolean>;
    pause(): Promise<void>;
    resume(): Promise<void>;
    promoteAll(): Promise<void>;
    /** What failed in the last `graceTimeMs` stays, since whoever pressed the button has not seen it. */
    clean(status: JobCleanStatus, graceTimeMs: number): Promise<void>;
    obliterate(): Promise<void>;
    getJobSchedulers(): Promise<Omit<AppJobScheduler, 'queueName'>[]>;
    removeJobScheduler(name: string): Promise<boolean>;
    setGlobalConcurrency(): Promise<never>;
    addJob(): Promise<never>;
    empty(): Promise<never>;
}

export declare type FeedwireAdapterOptions = Partial<Omit<QueueAdapterOptions, 'jobDataSchema' | 'allowCompletedRetries'>>;

/** An adapter for each group that exists now, of the given streams or of all. */
export declare function groupAdapters(client: RedisClient, given?: Omit<FeedwireAdapterOptions, 'displayName'> & {
    streams?: readonly string[];
}): Promise<FeedwireAdapter[]>;

/** Shows a queue of jobs in bull-board. It needs no worker, and no job's definition, in this process. */
export declare class QueueAdapter extends BoardQueue {
    #private;
    constructor(client: RedisClient, queue?: string, options?: FeedwireAdapterOptions);
    getStatuses(): Status[];
    getJobStatuses(): JobStatus[];
    getJobCounts(): Promise<JobCounts>;
    getJobs(tabs: JobStatus[], start?: number, end?: number): Promise<QueueJob[]>;
    getJob(id: string): Promise<QueueJob | undefined>;
    /** The board has no place for steps, so they are the job's log. */
    getJobLogs(id: string): Promise<string[]>;
    isPaused(): Promise<boolean>;
    pause(): Promise<void>;
    resume(): Promise<void>;
    promoteAll(): Promise<void>;
    clean(tab: JobCleanStatus): Promise<void>;
    empty(): Promise<void>;
    getJobSchedulers(): Promise<Omit<AppJobScheduler, 'queueName'>[]>;
    removeJobScheduler(): Promise<never>;
    setGlobalConcurrency(): Promise<never>;
    addJob(): Promise<never>;
    obliterate(): Promise<never>;
}

export { }
