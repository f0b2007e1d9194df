-- Sorting: rank products by a number, by a text and by two fields. No two keys are equal.
local function catalogue(page)
  local products = {}
  for i = 0, 999 do
    local code = (i * 7919 + page) % 10007
    products[#products + 1] = { code = code, name = "item-" .. code * 31 % 10007, shelf = code % 13 }
  end
  return products
end

local function sorted(products, before)
  local copy = table.move(products, 1, #products, 1, {})
  table.sort(copy, before)
  return copy
end

local function checksum(total, products)
  for i = 1, 50 do
    total = (total * 31 + products[i].code) % 1000000007
  end
  return total
end

local function main(pages)
  local total = 0
  for page = 0, pages - 1 do
    local products = catalogue(page)
    total = checksum(total, sorted(products, function(a, b) return a.code > b.code end))
    total = checksum(total, sorted(products, function(a, b) return a.name < b.name end))
    total = checksum(total, sorted(products, function(a, b)
      if a.shelf ~= b.shelf then return a.shelf < b.shelf end
      return a.code < b.code
    end))
  end
  return total
end

local SIZE = tonumber(arg[1]) or 130
print(main(SIZE))
