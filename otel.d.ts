// Generated from src/js by `npm run types`.

import { TracerProvider } from '@opentelemetry/api';

/**
 * Makes a span for each `add`, each attempt and each step, of every client in this process. Gives a function that stops it.
 * A second call takes the place of the first.
 */
export declare function instrument(options?: InstrumentOptions): () => void;

export declare interface InstrumentOptions {
    /** Default: the one that the SDK registers, before this call or after it. */
    tracerProvider?: TracerProvider | undefined;
}

export { }
