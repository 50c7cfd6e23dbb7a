// orders.js SIZE PADDING: objects, sorting and JSON, which the JIT and the collector work on.
const [size, padding] = process.argv.slice(2).map(Number);
for (let n = 0; n < padding / 20; n++);

function report(round) {
  const orders = Array.from({ length: 1500 }, (_, n) => ({
    id: n, customer: `c${(n * n + round) % 211}`, price: (n * 7919) % 1000,
  }));
  const totals = new Map();
  for (const order of JSON.parse(JSON.stringify(orders)).sort((a, b) => a.price - b.price))
    totals.set(order.customer, (totals.get(order.customer) ?? 0) + order.price);
  return totals.size;
}

let total = 0;
for (let round = 0; round < size / 2; round++) total += report(round);
console.log(total);
