import { FeedwireError } from 'feedwire'
import { checkArity } from './arity.js'
import { Entity, type EntityConstructor } from './entity.js'
import type { ClassEntity, EntityData, Identified, InferEntity, SchemaDefinition, SchemaOptions } from './types.js'

/** The fields of one kind of entity. `T` is the entity, and `Name` the fields that a search may name. */
export interface Schema<T extends object = EntityData, Name extends string = string> {
  readonly schemaName: string
  readonly definition: Readonly<Record<Name, SchemaDefinition[string]>>
  readonly options: SchemaOptions
  /** The class, in the class style. */
  readonly entityCtor: (new () => T) | undefined
}

export interface SchemaConstructor {
  /** The plain style, with the entity's type inferred from the fields. */
  new <const Fields extends SchemaDefinition>(
    name: string,
    fields: Fields,
    options?: SchemaOptions,
  ): Schema<InferEntity<Fields>, keyof Fields & string>
  /** The plain style, with the entity's type given. */
  new <T extends object>(
    name: string,
    fields: SchemaDefinition,
    options?: SchemaOptions,
  ): Schema<(T extends Entity ? Omit<T, keyof Entity> : T) & Identified>
  /** The class style. */
  new <T extends Entity, const Fields extends SchemaDefinition = Record<never, never>>(
    entityClass: EntityConstructor<T>,
    fields: Fields,
    options?: SchemaOptions,
  ): Schema<ClassEntity<T, Fields>, (keyof Fields | Exclude<keyof T, keyof Entity>) & string>
}

export type InferSchema<S> = S extends Schema<infer T, infer _Name> ? T : never

// A class cannot choose its type arguments by overload, so the constructor's type is declared apart from it.
export const Schema = class Schema {
  readonly schemaName: string
  readonly definition: SchemaDefinition
  readonly options: SchemaOptions
  readonly entityCtor: EntityConstructor | undefined

  constructor(...args: [source: string | EntityConstructor, fields: SchemaDefinition, options?: SchemaOptions]) {
    checkArity('new Schema', args, 3)
    const [source, fields, options] = args
    this.definition = fields
    this.options = options ?? {}
    this.entityCtor = typeof source === 'function' ? source : undefined
    this.schemaName = typeof source === 'function' ? (options?.prefix ?? source.name) : source
    if (this.entityCtor) checkClass(this.entityCtor, fields)
    if (!['function', 'undefined'].includes(typeof this.options.idStrategy)) {
      throw new FeedwireError('invalid_option', 'idStrategy must be a function that gives an id.')
    }
  }
} as unknown as SchemaConstructor

function checkClass(entityClass: EntityConstructor, fields: SchemaDefinition): void {
  if (entityClass !== Entity && !(entityClass.prototype instanceof Entity)) {
    throw new FeedwireError('invalid_option', `The class ${entityClass.name} must extend Entity.`)
  }
  for (const [name, field] of Object.entries(fields ?? {})) {
    if (Object.hasOwn(Entity.prototype, name)) {
      throw new FeedwireError('invalid_option', `The field ${name} would hide a member of Entity. Rename it.`)
    }
    if (field?.path !== undefined) {
      throw new FeedwireError('invalid_option', `The field ${name} has a path, which needs the plain style.`)
    }
  }
}
