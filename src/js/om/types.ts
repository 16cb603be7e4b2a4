import type { Entity, EntityId, EntityKeyName } from './entity.js'

export interface Point {
  longitude: number
  latitude: number
}

/** A `Date`, ISO text, or epoch milliseconds. */
export type DateInput = Date | string | number

/** What a field of each type holds. */
export interface FieldValues {
  string: string
  'string[]': string[]
  number: number
  'number[]': number[]
  boolean: boolean
  date: Date
  point: Point
  text: string
}

export type FieldType = keyof FieldValues

export interface FieldDefinition {
  type: FieldType
  /** Where the value lies: `$.a.b`, `$["a b"]`, `$.a[0]` or `$.a[*].b`. By default, under the field's name. */
  path?: string | undefined
  /** `false` checks and stores the field, but it cannot be searched. */
  indexed?: boolean | undefined
  /** Makes letter case count in a `string` or a `string[]`. Default false. */
  caseSensitive?: boolean | undefined
  /** Makes sorting by a `text` field fast. For the other types it always is. */
  sortable?: boolean | undefined
  /** With `false`, a `text` field matches only the exact words, so `walk` does not find "walks". Default true. */
  stemming?: boolean | undefined
  /** Accepted as in `redis-om`, but it must be the opposite of `caseSensitive`. */
  normalized?: boolean | undefined
}

export type SchemaDefinition = Record<string, FieldDefinition>

export interface SchemaOptions {
  /** The schema's name in the class style. By default, the name of the class. */
  prefix?: string | undefined
  /** Makes the ids of new entities. By default they are ULIDs. `createEntity` cannot wait for a promise. */
  idStrategy?: (() => string | Promise<string>) | undefined
  /**
   * The unit of a number that is given as a date. Without it, numbers are milliseconds, and one that could be seconds
   * (within ±1e11) or microseconds is refused.
   */
  dateUnit?: 'seconds' | 'milliseconds' | undefined
  /** Which words `matches` ignores: RediSearch's default list, none, or those in `stopWords`. */
  useStopWords?: 'DEFAULT' | 'OFF' | 'CUSTOM' | undefined
  /** Replaces the default stop words. */
  stopWords?: readonly string[] | undefined
  /** The default of each field's `indexed`. */
  indexedDefault?: boolean | undefined
  /** With `'HASH'`, an absent array reads as `[]`. The stored layout is the same. */
  dataStructure?: 'HASH' | 'JSON' | undefined
}

export interface Identified {
  [EntityId]?: string
  [EntityKeyName]?: string
}

export type EntityData = Identified & Record<string, unknown>

/** The entity that a schema's fields describe. Each property is optional, since a missing id fetches none. */
export type InferEntity<Fields extends SchemaDefinition> = Identified & {
  -readonly [Name in keyof Fields as Fields[Name] extends { path: string } ? never : Name]?:
    | FieldValues[Fields[Name]['type']]
    | null
} & Intersection<
    {
      [Name in keyof Fields]: Fields[Name] extends { path: infer Path } ? Nested<Path, Fields[Name]> : never
    }[keyof Fields]
  >

/** The object that holds a field at a path. Only a path of plain names says what that looks like. */
export type Nested<Path, Field extends FieldDefinition> = Path extends `${string}[${string}`
  ? Record<string, unknown>
  : Path extends `$.${infer Key}.${infer Rest}`
    ? { [Name in Key]?: (Nested<`$.${Rest}`, Field> & Record<string, unknown>) | null }
    : Path extends `$.${infer Key}`
      ? { [Name in Key]?: FieldValues[Field['type']] | null }
      : Record<string, unknown>

export type Intersection<Union> = (Union extends unknown ? (part: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never

/** An instance in the class style, where a field with no value is `null`. */
export type ClassEntity<T, Fields extends SchemaDefinition> = T & {
  -readonly [Name in Exclude<keyof Fields, keyof T>]: FieldValues[Fields[Name]['type']] | null
}

/** `T` as it may be given: any date may also be text or a number. */
export type Input<T> = T extends Date
  ? DateInput
  : T extends Entity
    ? T
    : T extends object
      ? { [Name in keyof T]: Input<T[Name]> }
      : T

/** Some of the properties of `T`. */
export type Changes<T> = { [Name in keyof T]?: Input<T[Name]> | null | undefined }

/** What `save` gives: the id in the class style, and the entity in the plain style. */
export type Saved<T> = T extends Entity ? string : T
