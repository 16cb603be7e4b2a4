-- @include feed/context, feed/cleanup, feed/inbox/inbox, feed/writes/clearing, feed/writes/reacting

-- Removes what a deleted user did as a viewer in this shard. lib/sweep.lua sees to their relations and first posts.

-- True if nothing is left.
local function sweep_actions(user)
  local is_done = Cleanup.drain(ctx, key('replied', user), function(entry)
    local generation = entry:match('\t(.*)')
    local id = redis.call('HGET', key('life', generation), 'id')
    if id and redis.call('HGET', key('post', id), 'life') == generation then
      remove_post(id)
    end
    spend(60)
  end) and Cleanup.drain(ctx, key('marks', user), function(name)
    remove_mark(user, name:match('(.-)\t(.*)'))
    spend(30)
  end) and Inbox.sweep(ctx, user)
    and Cleanup.drain(ctx, key('rankings', user), function(digest)
      redis.call('UNLINK', key('ranking', user .. '\t' .. digest))
    end)
  if is_done then
    redis.call('UNLINK', key('reposts', user), key('topics', user))
    redis.call('ZREM', reposted, user)
    redis.call('ZREM', root .. 'reposters', user)
  end
  return is_done
end
