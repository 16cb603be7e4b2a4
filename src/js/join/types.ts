export interface LoadRelatedOptions {
  /** The key of each id's hash, with `*` for the id: `'books:*'`. */
  hash: string
  /** The fields to load, up to 1,000. By default all are loaded. */
  fields?: readonly string[] | undefined
  /** A field of the hashes to order by. By default the key's own order holds, and a plain set goes by id. */
  sortBy?: string | undefined
  /** Whether `sortBy` holds text, which is compared by its bytes. Default false: it holds numbers. */
  alpha?: boolean | undefined
  /** `'DESC'` reverses the whole order. Default `'ASC'`. */
  order?: 'ASC' | 'DESC' | undefined
  /** The lowest score in a sorted set: a number, `'-inf'`, or `'(5'` to exclude 5. */
  min?: number | string | undefined
  /** The highest score in a sorted set: a number, `'+inf'`, or `'(5'` to exclude 5. */
  max?: number | string | undefined
  /** How many rows to skip. */
  offset?: number | undefined
  /** The most rows to give. By default you get all of them. */
  count?: number | undefined
  /**
   * `'sort'` reads atomically with `SORT_RO`, and fails where that is impossible. `'pipeline'` reads the ids and then
   * their hashes. The default, `'auto'`, chooses between them.
   */
  strategy?: 'auto' | 'sort' | 'pipeline' | undefined
}

export interface RelatedRow {
  id: string
  /** `null` where none of the asked fields exists. */
  fields: Record<string, string | null> | null
}
