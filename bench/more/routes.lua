-- Graphs: search a map of named stops breadth first, with a queue and a map of distances.
local function network(count)
  local links = {}
  for i = 0, count - 1 do
    for _, step in ipairs({ 1, 7, 31 }) do
      local origin = "stop-" .. i
      local targets = links[origin] or {}
      targets[#targets + 1] = "stop-" .. (i * 3 + step) % count
      links[origin] = targets
    end
  end
  return links
end

local function total_distance(links, start)
  local distances, queue, head, total = { [start] = 0 }, { start }, 1, 0
  while head <= #queue do
    local here = queue[head]
    head = head + 1
    total = total + distances[here]
    for _, target in ipairs(links[here]) do
      if distances[target] == nil then
        distances[target] = distances[here] + 1
        queue[#queue + 1] = target
      end
    end
  end
  return total
end

local function main(rounds)
  local links = network(2003)
  local total = 0
  for r = 0, rounds - 1 do
    total = total + total_distance(links, "stop-" .. r % 2003)
  end
  return total
end

local SIZE = tonumber(arg[1]) or 500
print(main(SIZE))
