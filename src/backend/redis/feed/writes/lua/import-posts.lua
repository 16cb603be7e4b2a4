#!lua
-- @effect once
-- @include time, feed/context, feed/events, feed/writes/clearing, feed/writes/intents, feed/writes/new-post
-- @include feed/writes/post-hashes

-- Stores imported posts, in their authors' shard, with no events. Their ids differ.
--
-- A store with one shard passes up to 1,000 under the step 'alone', and what can be done for all of them in one
-- command is. Any other passes one, through the steps of publish.lua.
--
-- ARGV  step (lib/intents.lua), token, 1 if the posts have extras; then for each post: id, author, body, the time of
--       its creation or '', and as extras its data and the times of its edit and expiry, each of which may be ''
-- Reply: ok if any was added or else unchanged, then a letter for each post: a(dded), e(xisting), s(kipped, as it
--        has expired), or u(nknown author), which is the last
--        | no_user, id | taken | elsewhere, reservation | prepared | again
local has_events = Events.open(ctx, KEYS, ARGV)
if has_events then
  return has_events
end
local FIRST = 4
local step, token, width = ARGV[1], ARGV[2], ARGV[3] == '1' and 7 or 4
if step ~= 'alone' then
  local id, author = ARGV[FIRST], ARGV[FIRST + 1]
  local early = pass_gate(step, author, token, not user_exists(author) and { 'no_user', author })
  local _, absence = find_post(id, '')
  if early or (step == 'whole' and absence and absence[1] == 'elsewhere') then
    return early or absence
  end
end

local now, post_stem, user_stem = server_time(), key('post', ''), key('user', '')
-- Each author's `timelines` entry gathers the times and ids to add, and is false until there is one.
local posts, users, timelines, authors = {}, {}, {}, 0
for n = 1, (#ARGV - FIRST + 1) / width do
  local at = FIRST + (n - 1) * width
  local author = ARGV[at + 1]
  posts[n] = post_stem .. ARGV[at]
  if timelines[author] == nil then
    authors = authors + 1
    users[authors], timelines[author] = user_stem .. author, false
  end
end
local are_all_ids_free = redis.call('EXISTS', unpack(posts)) == 0
local are_all_authors_here = redis.call('EXISTS', unpack(users)) == authors

local function store(post, id, author, body, time, data, edited_at, expires_at)
  data, edited_at, expires_at = data or '', edited_at or '', expires_at or ''
  if not are_all_authors_here and not user_exists(author) then
    return 'u'
  elseif expires_at ~= '' and tonumber(expires_at) <= now then
    return 's'
  elseif not are_all_ids_free then
    if live_post(id) then
      return 'e'
    end
    -- A deleted user's post may still lie under this id.
    remove_post(id)
  end
  time = time ~= '' and time or digits(now)
  write_post(post, author, time, body, data, edited_at, step == 'commit' and author .. ' ' .. token)
  if expires_at ~= '' then
    redis.call('PEXPIREAT', post, expires_at)
    track_expiry(id)
  end
  local timeline = timelines[author]
  if timeline then
    local length = #timeline
    timeline[length + 1], timeline[length + 2] = time, id
  else
    timelines[author] = { time, id }
  end
  return 'a'
end

local fates = {}
for n, post in ipairs(posts) do
  local at = FIRST + (n - 1) * width
  fates[n] = store(post, unpack(ARGV, at, at + width - 1))
  if fates[n] == 'u' then
    break
  end
end

local bounds, length, timeline_stem = {}, 0, key('posts', '')
for author, timeline in pairs(timelines) do
  if timeline then
    local latest = timeline[1]
    redis.call('ZADD', timeline_stem .. author, unpack(timeline))
    for at = 3, #timeline, 2 do
      latest = tonumber(timeline[at]) > tonumber(latest) and timeline[at] or latest
    end
    bounds[length + 1], bounds[length + 2] = latest, author
    length = length + 2
  end
end
if bounds[1] then
  redis.call('ZADD', newest, 'GT', unpack(bounds))
end
return { bounds[1] and 'ok' or 'unchanged', table.concat(fates) }
