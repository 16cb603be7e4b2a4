// Generated from src/api by `npm run types`. Do not edit.

export type Condition = { "and": Array<Condition> } | { "or": Array<Condition> } | { "where": { field: string, operator: Operator, values: Array<JsonValue>, negated: boolean, } };

export type Count = { repository: number, query: Query, };

export type CreateIndex = { repository: number, };

export type DropIndex = { repository: number, };

export type Entity = { id: string, 
/**
 * Null if the entity is missing, or if only its id was asked for.
 */
data: Record<string, unknown> | null, };

export type Exists = { repository: number, id: JsonValue, };

export type Expire = { repository: number, ids: Array<JsonValue>, ttl: JsonValue, };

export type ExpireAt = { repository: number, ids: Array<JsonValue>, at: JsonValue, };

export type Fetch = { repository: number, ids: Array<JsonValue>, };

export type Find = { repository: number, query: Query, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Open = { name: JsonValue, fields: JsonValue, options: JsonValue, };

export type Opened = { repository: number, datePaths: Array<Array<Step>>, };

export type Operator = "equals" | "gt" | "gte" | "lt" | "lte" | "between" | "startsWith" | "contains" | "matches" | "matchesExactly" | "matchesFuzzily" | "inRadius";

export type Query = { condition: Condition, 
/**
 * A field and a direction.
 */
sort: [string, JsonValue] | null, 
/**
 * An offset and a count.
 */
page: [JsonValue, JsonValue] | null, 
/**
 * Leaves out the entities that have no value to sort by.
 */
sortedOnly: boolean, idsOnly: boolean, 
/**
 * Those of `all`.
 */
options: JsonValue, };

export type Remove = { repository: number, ids: Array<JsonValue>, };

export type Save = { repository: number, entities: Array<[JsonValue, JsonValue]>, };

export type Step = string | number | null;

export type Update = { repository: number, id: JsonValue, changes: JsonValue, };

export interface Asks {
  'entity.open': { request: Open; reply: Opened }
  'entity.newId': { request: number; reply: string }
}

export interface Calls {
  'entity.createIndex': { request: CreateIndex; reply: null }
  'entity.dropIndex': { request: DropIndex; reply: null }
  'entity.save': { request: Save; reply: Array<Entity> }
  'entity.update': { request: Update; reply: Entity }
  'entity.fetch': { request: Fetch; reply: Array<Entity> }
  'entity.exists': { request: Exists; reply: boolean }
  'entity.remove': { request: Remove; reply: null }
  'entity.expire': { request: Expire; reply: null }
  'entity.expireAt': { request: ExpireAt; reply: null }
  'entity.find': { request: Find; reply: Array<Entity> }
  'entity.count': { request: Count; reply: number }
}
