-- Lists of lists: multiply two matrices, then fill a table of cheapest paths through the product.
local N = 64

local function matrix(step)
  local out = {}
  for i = 0, N - 1 do
    local row = {}
    for j = 0, N - 1 do row[j + 1] = (i * step + j * 7) % 10 end
    out[i + 1] = row
  end
  return out
end

local function multiply(a, b)
  local out = {}
  for i = 1, N do
    local row = {}
    for j = 1, N do
      local cell = 0
      for k = 1, N do cell = cell + a[i][k] * b[k][j] end
      row[#row + 1] = cell
    end
    out[#out + 1] = row
  end
  return out
end

local function cheapest_path(cost)
  for i = 2, N do
    for j = 2, N do
      cost[i][j] = cost[i][j] + math.min(cost[i - 1][j], cost[i][j - 1])
    end
  end
  return cost[N][N]
end

local function main(rounds)
  local total = 0
  for r = 0, rounds - 1 do
    total = total + cheapest_path(multiply(matrix(r + 1), matrix(r + 2)))
  end
  return total
end

local SIZE = tonumber(arg[1]) or 60
print(main(SIZE))
