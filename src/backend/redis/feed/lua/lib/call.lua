-- @include time, feed/shard, feed/users

-- Who makes a call, and which users exist.
--
-- A shard knows its own users. Any other whom a write names becomes a *remote user* here: the hash `guests` has their
-- generation, and their sweep comes here. So a remote user exists, unless `leaving` has them, where deleteUser puts
-- them before it commits. About those who are leaving, and about users whom it does not know, a script has to ask. It
-- replies `who` and their ids, having changed nothing, and calls.rs runs it again with the answers. A write leaves an
-- intent for each unknown user when it asks. Their sweep takes that away, so an answer that has gone stale admits nobody.
local Call = {}

local INTENT_LIFETIME_MS = 60000

-- Takes the call as calls.rs wrote it. `me` is nil for a visitor. A trusted call sees everything and notifies nobody.
function Call.read(ctx, json)
  local call = cjson.decode(json)
  ctx.call, ctx.me, ctx.is_only_shard, ctx.is_trusted = call, call.me, call.isOnlyShard, call.isTrusted
  return ctx
end

-- Gives a script's context and its options.
function Call.open(keys, args)
  local ctx = Call.read(Shard.open(keys), args[1])
  return ctx, ctx.call.options
end

-- Nil if there is no such user. It knows of `me`, of the users who were named to `begin`, and of remote users.
function Call.generation_of(ctx, id)
  local answer = ctx.call.answers[id]
  if ctx.gone[id] or answer == '' then
    return nil
  end
  local user = Users.read(ctx, id)
  return user and user.generation or not ctx.is_only_shard and redis.call('HGET', ctx.root .. 'guests', id) or answer
end

local function ask_about_leavers(ctx, question)
  local answers = ctx.call.answers
  local leavers = redis.call('ZRANGEBYSCORE', ctx.root .. 'leaving', digits(Shard.now(ctx)), '+inf', 'WITHSCORES')
  for at = 1, #leavers, 2 do
    local user = leavers[at]
    if leavers[at + 1] == 'inf' or answers[user] == '' then
      ctx.gone[user] = true
    -- One who began to leave after this call's first question was there when the call began.
    elseif not next(answers) and redis.call('HEXISTS', ctx.root .. 'guests', user) == 1 then
      question[#question + 1] = user
    end
  end
end

-- A store without viewers deletes a user without telling the other shards first, so a plain write always asks.
local function is_known(ctx, user)
  return ctx.gone[user] or Users.exists(ctx, user)
    or not ctx.call.isPlain and redis.call('HEXISTS', ctx.root .. 'guests', user) == 1
end

local function ask_about_unknown(ctx, question, users)
  local unknown, token = {}, ctx.call.token
  for _, user in ipairs(users) do
    if not is_known(ctx, user) then
      local intents, answer = Shard.key(ctx, 'tickets', user), ctx.call.answers[user]
      unknown[#unknown + 1] = user
      if not answer or (token and answer ~= '' and redis.call('HEXISTS', intents, token) == 0) then
        question[#question + 1] = user
        if token then
          redis.call('HSET', intents, token, digits(Shard.now(ctx)))
          redis.call('PEXPIRE', intents, INTENT_LIFETIME_MS)
        end
      end
    end
  end
  if token and not question[2] then
    for _, user in ipairs(next(ctx.call.answers) and users or {}) do
      redis.call('HDEL', Shard.key(ctx, 'tickets', user), token)
    end
    ctx.newcomers = unknown
  end
end

-- Takes the ids of the other users whom the call names. Gives the reply to send if the script cannot go on.
function Call.begin(ctx, named)
  local root, me = ctx.root, ctx.call.checksMe and ctx.me
  -- All three are usually missing, which one command shows.
  local is_quiet = redis.call('EXISTS', root .. 'unswept', root .. 'suspended', root .. 'leaving') == 0
  if is_quiet then
    ctx.suspended = false
  else
    for _, user in ipairs(redis.call('SMEMBERS', root .. 'unswept')) do
      ctx.gone[user] = true
    end
  end
  if not ctx.is_only_shard then
    local question, users = { 'who' }, { unpack(named or {}) }
    users[#users + 1] = me or nil
    if not is_quiet then
      ask_about_leavers(ctx, question)
    end
    ask_about_unknown(ctx, question, users)
    if question[2] then
      return question
    end
  end
  if me and not Call.generation_of(ctx, me) then
    return { 'no_user', me }
  elseif ctx.call.token and not ctx.is_trusted and ctx.me and Users.is_suspended(ctx, ctx.me) then
    return { 'refused', 'suspended' }
  end
end

-- Comes before a write stores anything about the users whom it named. The key `stamp` shows that the store has viewers.
function Call.admit(ctx)
  if not ctx.call.isPlain then
    redis.call('SETNX', ctx.root .. 'stamp', '0')
  end
  for _, user in ipairs(ctx.newcomers or {}) do
    if ctx.call.answers[user] ~= '' then
      redis.call('HSET', ctx.root .. 'guests', user, ctx.call.answers[user])
    end
  end
end

return Call
