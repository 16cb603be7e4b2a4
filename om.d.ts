// Generated from src/js by `npm run types`.

import { ClientOptions } from 'feedwire';
import { CloseOptions } from 'feedwire';
import { RedisClient } from 'feedwire';

export declare interface AllOptions {
    /** The most entities to read in one step, which is 250 at most. Every match is returned. */
    pageSize?: number | undefined;
}

/** A number, or a date in any of its forms. */
export declare type Bound = number | string | Date;

/** Some of the properties of `T`. */
export declare type Changes<T> = {
    [Name in keyof T]?: Input<T[Name]> | null | undefined;
};

/** The area of a search by distance. It starts as one metre around longitude 0, latitude 0. */
export declare class Circle {
    #private;
    longitudeOfOrigin: number;
    latitudeOfOrigin: number;
    size: number;
    units: Units;
    longitude(value: number): this;
    latitude(value: number): this;
    origin(point: Point): this;
    origin(longitude: number, latitude: number): this;
    radius(size: number): this;
    get m(): this;
    get meter(): this;
    get meters(): this;
    get km(): this;
    get kilometer(): this;
    get kilometers(): this;
    get ft(): this;
    get foot(): this;
    get feet(): this;
    get mi(): this;
    get mile(): this;
    get miles(): this;
}

export declare type CircleFunction = (circle: Circle) => Circle;

/** An instance in the class style, where a field with no value is `null`. */
export declare type ClassEntity<T, Fields extends SchemaDefinition> = T & {
    -readonly [Name in Exclude<keyof Fields, keyof T>]: FieldValues[Fields[Name]['type']] | null;
};

/** The class style's way to a server. A `Repository` also takes a `RedisClient` directly. */
export declare class Client {
    #private;
    constructor();
    get redis(): RedisClient | undefined;
    /** Uses a client that stays the caller's to close. */
    use(client: RedisClient): Promise<this>;
    /** Like `use`, but a connection from an earlier `open` stays open. */
    useNoClose(client: RedisClient): this;
    /** Connects with a client of its own, unless it has one already. It refuses to be open to two targets. */
    open(target?: string | ClientOptions): Promise<this>;
    isOpen(): boolean;
    fetchRepository<T extends object, Name extends string>(schema: Schema<T, Name>): Repository<T, Name>;
    /** Sends any command to a real server. */
    execute(command: readonly (string | number | boolean)[]): Promise<unknown>;
    /** Closes the connection if `open` made it. */
    close(options?: CloseOptions): Promise<void>;
}

/** A `Date`, ISO text, or epoch milliseconds. */
export declare type DateInput = Date | string | number;

export declare type Direction = 'ASC' | 'DESC';

/** The base of the class style. A repository makes the instances, and gives them the schema's fields. */
export declare class Entity {
    readonly [EntityId]?: string;
    readonly [EntityKeyName]?: string;
    get entityId(): string;
    /** `<schema>:<id>`. That is a logical name, and not a stored key. */
    get keyName(): string;
    toJSON(): Record<string, unknown>;
}

export declare type EntityConstructor<T extends Entity = Entity> = new () => T;

export declare type EntityData = Identified & Record<string, unknown>;

/** Where an entity of the plain style keeps its id. */
export declare const EntityId: unique symbol;

/** Where an entity of the plain style keeps `<schema>:<id>`. That is a logical name, and not a stored key. */
export declare const EntityKeyName: unique symbol;

export declare interface FieldDefinition {
    type: FieldType;
    /** Where the value lies: `$.a.b`, `$["a b"]`, `$.a[0]` or `$.a[*].b`. By default, under the field's name. */
    path?: string | undefined;
    /** `false` checks and stores the field, but it cannot be searched. */
    indexed?: boolean | undefined;
    /** Makes letter case count in a `string` or a `string[]`. Default false. */
    caseSensitive?: boolean | undefined;
    /** Makes sorting by a `text` field fast. For the other types it always is. */
    sortable?: boolean | undefined;
    /** With `false`, a `text` field matches only the exact words, so `walk` does not find "walks". Default true. */
    stemming?: boolean | undefined;
    /** Accepted as in `redis-om`, but it must be the opposite of `caseSensitive`. */
    normalized?: boolean | undefined;
}

export declare type FieldType = keyof FieldValues;

/** What a field of each type holds. */
export declare interface FieldValues {
    string: string;
    'string[]': string[];
    number: number;
    'number[]': number[];
    boolean: boolean;
    date: Date;
    point: Point;
    text: string;
}

export declare interface Identified {
    [EntityId]?: string;
    [EntityKeyName]?: string;
}

/** The entity that a schema's fields describe. Each property is optional, since a missing id fetches none. */
export declare type InferEntity<Fields extends SchemaDefinition> = Identified & {
    -readonly [Name in keyof Fields as Fields[Name] extends {
        path: string;
    } ? never : Name]?: FieldValues[Fields[Name]['type']] | null;
} & Intersection<{
    [Name in keyof Fields]: Fields[Name] extends {
        path: infer Path;
    } ? Nested<Path, Fields[Name]> : never;
}[keyof Fields]>;

export declare type InferSchema<S> = S extends Schema<infer T, infer _Name> ? T : never;

/** `T` as it may be given: any date may also be text or a number. */
export declare type Input<T> = T extends Date ? DateInput : T extends Entity ? T : T extends object ? {
    [Name in keyof T]: Input<T[Name]>;
} : T;

export declare type Intersection<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void ? All : never;

export declare interface MatchOptions {
    /** `true` is `unsupported`. */
    fuzzyMatching?: boolean | undefined;
    /** Only for `fuzzyMatching`, and so refused. */
    levenshteinDistance?: 1 | 2 | 3 | undefined;
}

/** The object that holds a field at a path. Only a path of plain names says what that looks like. */
export declare type Nested<Path, Field extends FieldDefinition> = Path extends `${string}[${string}` ? Record<string, unknown> : Path extends `$.${infer Key}.${infer Rest}` ? {
    [Name in Key]?: (Nested<`$.${Rest}`, Field> & Record<string, unknown>) | null;
} : Path extends `$.${infer Key}` ? {
    [Name in Key]?: FieldValues[Field['type']] | null;
} : Record<string, unknown>;

export declare interface Point {
    longitude: number;
    latitude: number;
}

/** Stores and searches the entities of one schema. */
export declare class Repository<T extends object = EntityData, Name extends string = string> {
    #private;
    /** Throws `invalid_option` if the schema is not valid. */
    constructor(schema: Schema<T, Name>, client: Client | RedisClient);
    /** Makes the schema searchable. If it has changed, the index is rebuilt in steps; if not, nothing happens. */
    createIndex(): Promise<void>;
    /** Removes the index, and keeps the entities. */
    dropIndex(): Promise<void>;
    /** An entity with a new id, which is not stored until it is saved. */
    createEntity(data?: Changes<T>): T;
    createAndSave(data?: Changes<T>): Promise<T>;
    /** Stores the whole entity, under a new id if it has none. It keeps any expiry. */
    save(entity: Input<T>): Promise<Saved<T>>;
    save(id: string, entity: Input<T>): Promise<Saved<T>>;
    /** Like `save` for each, in far fewer round trips. If one is not valid, none is stored. */
    saveMany(entities: readonly Input<T>[]): Promise<Saved<T>[]>;
    /** Replaces the given top-level properties, and loses no concurrent change. `null` if there is no such entity. */
    update(id: string, changes: Changes<T>): Promise<T | null>;
    /** A missing id gives an empty entity. `exists` tells the two apart. */
    fetch(id: string): Promise<T>;
    fetch(ids: readonly string[]): Promise<T[]>;
    fetch(...ids: string[]): Promise<T[]>;
    exists(id: string): Promise<boolean>;
    remove(...ids: (string | readonly string[])[]): Promise<void>;
    /** Makes the entities vanish after this many seconds, from searches too. A time of 0 or less removes them now. */
    expire(ids: string | readonly string[], ttlInSeconds: number): Promise<void>;
    /** Makes the entities vanish at this time, from searches too. A date in the past removes them now. */
    expireAt(ids: string | readonly string[], date: DateInput): Promise<void>;
    /** Starts a search, as in `search().where('age').gte(21).return.all()`. Call `createIndex` first. */
    search(): Search<T, Name>;
    /** Always throws `unsupported`, since its queries are written for the RediSearch module. */
    searchRaw(_query: string): never;
}

/** What `save` gives: the id in the class style, and the entity in the plain style. */
export declare type Saved<T> = T extends Entity ? string : T;

/** The fields of one kind of entity. `T` is the entity, and `Name` the fields that a search may name. */
export declare interface Schema<T extends object = EntityData, Name extends string = string> {
    readonly schemaName: string;
    readonly definition: Readonly<Record<Name, SchemaDefinition[string]>>;
    readonly options: SchemaOptions;
    /** The class, in the class style. */
    readonly entityCtor: (new () => T) | undefined;
}

export declare const Schema: SchemaConstructor;

export declare interface SchemaConstructor {
    /** The plain style, with the entity's type inferred from the fields. */
    new <const Fields extends SchemaDefinition>(name: string, fields: Fields, options?: SchemaOptions): Schema<InferEntity<Fields>, keyof Fields & string>;
    /** The plain style, with the entity's type given. */
    new <T extends object>(name: string, fields: SchemaDefinition, options?: SchemaOptions): Schema<(T extends Entity ? Omit<T, keyof Entity> : T) & Identified>;
    /** The class style. */
    new <T extends Entity, const Fields extends SchemaDefinition = Record<never, never>>(entityClass: EntityConstructor<T>, fields: Fields, options?: SchemaOptions): Schema<ClassEntity<T, Fields>, (keyof Fields | Exclude<keyof T, keyof Entity>) & string>;
}

export declare type SchemaDefinition = Record<string, FieldDefinition>;

export declare interface SchemaOptions {
    /** The schema's name in the class style. By default, the name of the class. */
    prefix?: string | undefined;
    /** Makes the ids of new entities. By default they are ULIDs. `createEntity` cannot wait for a promise. */
    idStrategy?: (() => string | Promise<string>) | undefined;
    /**
     * The unit of a number that is given as a date. Without it, numbers are milliseconds, and one that could be seconds
     * (within ±1e11) or microseconds is refused.
     */
    dateUnit?: 'seconds' | 'milliseconds' | undefined;
    /** Which words `matches` ignores: RediSearch's default list, none, or those in `stopWords`. */
    useStopWords?: 'DEFAULT' | 'OFF' | 'CUSTOM' | undefined;
    /** Replaces the default stop words. */
    stopWords?: readonly string[] | undefined;
    /** The default of each field's `indexed`. */
    indexedDefault?: boolean | undefined;
    /** With `'HASH'`, an absent array reads as `[]`. The stored layout is the same. */
    dataStructure?: 'HASH' | 'JSON' | undefined;
}

/** Builds a search, and runs it. Conditions group from the left: `a.or(b).and(c)` is `(a or b) and c`. */
export declare class Search<T extends object = EntityData, Name extends string = string> {
    #private;
    where(field: Name): WhereField<T, Name>;
    where(subSearch: SubSearchFunction<T, Name>): this;
    or(field: Name): WhereField<T, Name>;
    or(subSearch: SubSearchFunction<T, Name>): this;
    /** Entities with no value come last. Ties go by id, and so does a search that is not sorted. */
    sortBy(field: Name, direction?: Direction): this;
    sortAscending(field: Name): this;
    sortDescending(field: Name): this;
    get return(): this;
    count(): Promise<number>;
    all(options?: AllOptions): Promise<T[]>;
    allIds(options?: AllOptions): Promise<string[]>;
    allKeys(options?: AllOptions): Promise<string[]>;
    page(offset: number, count: number): Promise<T[]>;
    pageOfIds(offset: number, count: number): Promise<string[]>;
    pageOfKeys(offset: number, count: number): Promise<string[]>;
    first(): Promise<T | null>;
    firstId(): Promise<string | null>;
    firstKey(): Promise<string | null>;
    min(field: Name): Promise<T | null>;
    minId(field: Name): Promise<string | null>;
    minKey(field: Name): Promise<string | null>;
    max(field: Name): Promise<T | null>;
    maxId(field: Name): Promise<string | null>;
    maxKey(field: Name): Promise<string | null>;
    and: this['where'];
    sortAsc: this['sortAscending'];
    sortDesc: this['sortDescending'];
    returnCount: this['count'];
    returnAll: this['all'];
    returnAllIds: this['allIds'];
    returnAllKeys: this['allKeys'];
    returnPage: this['page'];
    returnPageOfIds: this['pageOfIds'];
    returnPageOfKeys: this['pageOfKeys'];
    returnFirst: this['first'];
    returnFirstId: this['firstId'];
    returnFirstKey: this['firstKey'];
    returnMin: this['min'];
    returnMinId: this['minId'];
    returnMinKey: this['minKey'];
    returnMax: this['max'];
    returnMaxId: this['maxId'];
    returnMaxKey: this['maxKey'];
}

export declare type SubSearchFunction<T extends object, Name extends string = string> = (search: Search<T, Name>) => Search<T, Name>;

export declare type Units = 'm' | 'km' | 'ft' | 'mi';

/** A condition on one field, which its comparison completes. */
export declare class WhereField<T extends object, Name extends string = string> {
    #private;
    get is(): this;
    get does(): this;
    /** Also finds the entities that have no value in this field. */
    get not(): this;
    /** Makes `matches` mean `matchesExactly`. */
    get exactly(): this;
    get exact(): this;
    equals(value: Bound | boolean): Search<T, Name>;
    /** For a string, or any element of a `string[]`. Like `equals`, it takes every character literally. */
    startsWith(prefix: string): Search<T, Name>;
    true(): Search<T, Name>;
    false(): Search<T, Name>;
    gt(value: Bound): Search<T, Name>;
    gte(value: Bound): Search<T, Name>;
    lt(value: Bound): Search<T, Name>;
    lte(value: Bound): Search<T, Name>;
    /** Includes both ends. A day alone, such as `'2030-01-31'`, is that whole day in UTC, in every comparison. */
    between(lower: Bound, upper: Bound): Search<T, Name>;
    contains(value: string | number): Search<T, Name>;
    containsOneOf(...values: (string | number | readonly (string | number)[])[]): Search<T, Name>;
    /** Needs every word that is not a stop word, in any order and any inflection. `br*` is any word that starts so. */
    matches(text: string, options?: MatchOptions): Search<T, Name>;
    /** Needs these words, one after the other. Letter case, accents and punctuation do not count. */
    matchesExactly(phrase: string): Search<T, Name>;
    inRadius(describe: CircleFunction): Search<T, Name>;
    eq: WhereField<T, Name>['equals'];
    equal: WhereField<T, Name>['equals'];
    equalTo: WhereField<T, Name>['equals'];
    on: WhereField<T, Name>['equals'];
    greaterThan: WhereField<T, Name>['gt'];
    after: WhereField<T, Name>['gt'];
    greaterThanOrEqualTo: WhereField<T, Name>['gte'];
    onOrAfter: WhereField<T, Name>['gte'];
    lessThan: WhereField<T, Name>['lt'];
    before: WhereField<T, Name>['lt'];
    lessThanOrEqualTo: WhereField<T, Name>['lte'];
    onOrBefore: WhereField<T, Name>['lte'];
    contain: WhereField<T, Name>['contains'];
    containOneOf: WhereField<T, Name>['containsOneOf'];
    match: WhereField<T, Name>['matches'];
    matchExact: WhereField<T, Name>['matchesExactly'];
    matchExactly: WhereField<T, Name>['matchesExactly'];
    inCircle: WhereField<T, Name>['inRadius'];
}

export { }
