import { wellFormed } from '../core/json.js'
import { type AddOptions, addOptions, type OptionsArgument, optionsIn } from '../stream/add-options.js'
import { checkStream } from '../stream/appender.js'
import { packedMessage } from '../stream/codec.js'
import { ADDITION } from './codec.js'
import { type CommandRow, variadic } from './row.js'

function encode(stream: string, message: object, ...options: OptionsArgument<AddOptions>): unknown[] {
  checkStream(stream)
  return [stream, wellFormed(JSON.stringify(addOptions(optionsIn('add', options)))), packedMessage(message)]
}

/** A producer's `add`, as a row of a batch. A script gives a list of one result, and a repeat's result is a list too. */
export function additionRow(onReply: (isRepeat: boolean) => void): CommandRow {
  function decode(reply: string | [string | [string]]): string {
    const result = typeof reply === 'string' ? reply : reply[0]
    onReply(typeof result !== 'string')
    return typeof result === 'string' ? result : result[0]
  }
  return { ...variadic(encode, decode), flags: ADDITION }
}
