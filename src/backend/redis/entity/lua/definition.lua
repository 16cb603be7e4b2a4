#!lua flags=no-writes
-- @effect repeatable
-- @include entity/schema

-- Reads the definition that writers must follow.
--
-- Reply: ok, the definition or ''
return { 'ok', definition }
