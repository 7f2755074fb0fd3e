# What a service can be. `shape` names its templates. `callers` are the roles that may call it; the first
# ten roles are in every company. `key` is what it is asked about, and `field` what its caller reads.
# `refuse` is the caller's test of that field, which the real `value` passes.
storefront: {shape: storefront, names: [storefront, web, shopfront, frontend], domain: web, noun: page,
  about: "Serves the tenants' shops: product pages and the order form."}
checkout: {shape: checkout, names: [checkout, basket, purchase, till], domain: checkout, noun: checkout,
  callers: [storefront], about: "Checks and prices a purchase, and turns it into an order."}
accounts: {shape: accounts, names: [accounts, merchants, tenants, sellers], domain: identity, noun: account,
  callers: [checkout], table: tenants, key: tenant, about: "Knows each tenant's country, time zone and status."}
pricing: {shape: pricing, names: [pricing, quotes, totals, price-engine], domain: checkout, noun: quote,
  callers: [checkout], about: "Works out what a purchase costs in all."}
catalogue: {shape: catalogue, names: [catalogue, catalog, products, assortment], domain: catalogue, noun: product,
  callers: [pricing], table: products, key: sku, about: "Holds the products, with their prices and weights."}
orders: {shape: orders, names: [orders, order-store, order-intake, order-book], domain: checkout, noun: order,
  callers: [checkout], table: orders, about: "Stores each accepted order, and queues it for payment."}
billing: {shape: billing, names: [billing, settlement, biller, order-worker], domain: payments, noun: payment,
  callers: [orders], table: orders, about: "Takes orders off the queue, has them charged, and announces them."}
payments: {shape: payments, names: [payments, psp-adapter, charges, card-gateway], domain: payments, noun: charge,
  callers: [billing], about: "The only service that talks to the payment provider."}
receipts: {shape: receipts, names: [receipts, invoices, documents, paperwork], domain: payments, noun: receipt,
  callers: [billing], about: "Writes each order's receipt to the object store."}
flags: {shape: flags, names: [flags, toggles, switchboard, features], domain: web, noun: flag,
  about: "Serves the feature flags. Its callers keep their last answer while it is away."}

tax: {shape: tax, names: [tax, vat, sales-tax, levies], domain: checkout, noun: levy, callers: [pricing],
  table: tax_rates, about: "Adds the tax of the tenant's country, rounded half up to a cent."}
shipping: {shape: shipping, names: [shipping, postage, freight, delivery-fees], domain: fulfilment, noun: fee,
  callers: [pricing], table: shipping_rates, about: "Prices a parcel by each started kilogram."}
promotions: {shape: promotions, names: [promotions, discounts, offers, campaigns], domain: growth, noun: promotion,
  callers: [pricing], table: promotions, key: tenant,
  about: "Finds the sale that a tenant is running. Its start and end are in the tenant's own time."}
currency: {shape: currency, names: [currency, fx, exchange, rates], domain: checkout, noun: rate,
  callers: [pricing], vendors: [fxwire, ratebank], about: "Converts suppliers' list prices into US dollars."}

fraud: {shape: history, names: [fraud, risk, sentinel], domain: risk, noun: score, callers: [checkout, orders],
  table: disputes, key: tenant, field: disputes, refuse: "> 50", refusal: too many disputes,
  about: "Counts a tenant's past disputes before a sale."}
velocity: {shape: history, names: [velocity, abuse, throttle], domain: risk, noun: pace,
  callers: [fraud, checkout, accounts], table: sign_ins, key: tenant, field: sign_ins, refuse: "> 200",
  refusal: unusual activity, about: "Looks for accounts that are used unusually often."}
returns: {shape: history, names: [returns, rma, aftersales], domain: fulfilment, noun: record,
  callers: [fraud, stock, catalogue], table: returned_items, key: sku, field: returned, refuse: "> 100",
  refusal: the product is under review, about: "Takes a product off sale when too many come back."}
payouts: {shape: history, names: [payouts, reserves, treasury], domain: payments, noun: standing,
  callers: [payments, billing], table: failed_payouts, key: tenant, field: failed_payouts, refuse: "> 60",
  refusal: payouts are on hold, about: "Holds charges for tenants whose payouts keep failing."}
sanctions: {shape: vendor, names: [sanctions, screening, watchlist], domain: risk, noun: screening,
  callers: [fraud, accounts, checkout], vendors: [clearlist, vetwell], key: tenant, field: matches, value: 0,
  refuse: "> 0", refusal: the tenant is on a sanctions list, about: "Screens tenants against sanctions lists."}
credit: {shape: vendor, names: [credit, underwriting, solvency], domain: risk, noun: rating,
  callers: [fraud, accounts, limits, payments], vendors: [scorehouse, ledgerlens], key: tenant, field: grade,
  value: 72, refuse: "< 20", refusal: the tenant's credit is too poor, about: "Gets a tenant's rating from a credit bureau."}
carriers: {shape: vendor, names: [carriers, couriers, dispatch], domain: fulfilment, noun: coverage,
  callers: [shipping, stock, warehouses, checkout], vendors: [parcelpath, swiftlane], key: sku, field: transit_days,
  value: 3, refuse: "> 30", refusal: no carrier takes this product, about: "Finds the carriers that take a product."}
addresses: {shape: vendor, names: [addresses, geocoder, places], domain: fulfilment, noun: address,
  callers: [shipping, accounts, tax, checkout], vendors: [streetwise, postlocate], key: tenant, field: confidence,
  value: 96, refuse: "< 40", refusal: the sender's address is unknown, about: "Verifies a tenant's address."}
registration: {shape: vendor, names: [vat-check, registry, kyb], domain: identity, noun: registration,
  callers: [tax, accounts, receipts], vendors: [firmfacts, bizverify], key: tenant, field: days_valid, value: 210,
  refuse: "< 1", refusal: the tenant's registration has lapsed, about: "Checks that a tenant is a registered firm."}
stock: {shape: recorder, names: [stock, inventory, reservations], domain: fulfilment, noun: reservation,
  callers: [checkout, orders], table: reservations, field: reservation_id, about: "Reserves the goods of an order."}
consents: {shape: recorder, names: [consents, terms, agreements], domain: identity, noun: consent,
  callers: [checkout, fraud, orders], table: consents, field: consent_id,
  about: "Records which terms a buyer accepted with an order."}
numbering: {shape: recorder, names: [numbering, invoice-numbers, folios], domain: payments, noun: number,
  callers: [receipts, billing], table: invoice_numbers, field: invoice_no,
  about: "Gives each receipt the running number that the law asks for."}
slots: {shape: recorder, names: [slots, scheduling, pick-planner], domain: fulfilment, noun: slot,
  callers: [stock, orders, checkout], table: pick_slots, field: slot_id, about: "Books a time to pick an order."}
audit: {shape: journal, names: [audit, compliance-log, trail], domain: risk, noun: entry,
  callers: [orders, payments, checkout, fraud], field: position, about: "Keeps a line on disk for every order."}
archive: {shape: journal, names: [archive, retention, vault], domain: payments, noun: copy,
  callers: [receipts, billing, orders], field: position, about: "Keeps a second record of each order on its volume."}
limits: {shape: lookup, names: [limits, allowances, plans], domain: identity, noun: plan,
  callers: [accounts, checkout, fraud, payments], table: plans, key: tenant, field: orders_a_day, value: 50000,
  refuse: "< 1", refusal: the tenant's plan allows no orders, about: "Knows what each tenant's plan allows."}
sessions: {shape: lookup, names: [sessions, auth, gatekeeper], domain: identity, noun: shop_key,
  callers: [storefront, checkout, accounts], table: shop_keys, key: tenant, field: days_left, value: 180,
  refuse: "< 1", refusal: the shop's key has expired, about: "Checks that a shop's key is still good."}
restrictions: {shape: lookup, names: [restrictions, age-gate, compliance], domain: catalogue, noun: rule,
  callers: [catalogue, checkout, stock], table: age_limits, key: sku, field: least_age, value: 0, refuse: "> 17",
  refusal: the product needs an age check, about: "Knows which products may not be sold to everyone."}
warehouses: {shape: lookup, names: [warehouses, depots, bins], domain: fulfilment, noun: shelf,
  callers: [stock, shipping, catalogue], table: shelves, key: sku, field: on_hand, value: 90000, refuse: "< 1",
  refusal: out of stock, about: "Knows how many of each product are on the shelves."}
suppliers: {shape: lookup, names: [suppliers, sourcing, vendors], domain: catalogue, noun: supply,
  callers: [catalogue, warehouses, stock], table: lead_times, key: sku, field: lead_days, value: 6, refuse: "> 90",
  refusal: the product is discontinued, about: "Knows how long each product takes to restock."}
customs: {shape: lookup, names: [customs, tariffs, hs-codes], domain: fulfilment, noun: clearance,
  callers: [shipping, carriers, catalogue], table: export_classes, key: sku, field: control_level, value: 0,
  refuse: "> 2", refusal: the product may not be exported, about: "Classes products for export."}
packaging: {shape: lookup, names: [packaging, cartons, box-fit], domain: fulfilment, noun: carton,
  callers: [shipping, warehouses, slots], table: cartons, key: sku, field: longest_cm, value: 40, refuse: "> 150",
  refusal: no box fits the product, about: "Chooses a box for each product."}
routing: {shape: lookup, names: [routing, acquirers, merchant-ids], domain: payments, noun: contract,
  callers: [payments, billing], table: acquirer_contracts, key: tenant, field: months_left, value: 14,
  refuse: "< 1", refusal: the tenant has no card contract, about: "Knows each tenant's contract for card payments."}

search: {shape: lookup, names: [search, finder, discovery], domain: catalogue, noun: index, is_optional: true,
  callers: [storefront], table: search_indexes, key: tenant, field: documents, value: 1840,
  about: "Fills the search box of a shop's page."}
recommendations: {shape: history, names: [recommendations, recs, upsell], domain: growth, noun: suggestion,
  is_optional: true, callers: [storefront, search], table: page_views, key: tenant, field: signals,
  about: "Suggests products from what visitors have looked at."}
reviews: {shape: vendor, names: [reviews, ratings, testimonials], domain: growth, noun: review, is_optional: true,
  callers: [storefront, recommendations], vendors: [starboard, opinio], key: tenant, field: stars, value: 4,
  about: "Shows a shop's rating from an outside site."}
banners: {shape: lookup, names: [banners, content, cms], domain: web, noun: banner, is_optional: true,
  callers: [storefront], table: banners, key: tenant, field: revision, value: 12,
  about: "Holds the banner at the top of a shop."}
experiments: {shape: lookup, names: [experiments, ab-tests, variants], domain: growth, noun: assignment,
  is_optional: true, callers: [storefront, banners, search], table: assignments, key: tenant, field: cohort,
  value: 2, about: "Puts shops into the groups of running experiments."}
translations: {shape: vendor, names: [translations, i18n, locales], domain: web, noun: bundle, is_optional: true,
  callers: [storefront, banners], vendors: [phrasewell, lingobox], key: tenant, field: phrases, value: 640,
  about: "Fetches a shop's wording in other languages."}

ledger: {shape: follower, names: [ledger, bookkeeping, accounting], domain: payments, noun: posting,
  callers: [billing], table: postings, about: "Posts every paid order to the books, once."}
loyalty: {shape: follower, names: [loyalty, points, rewards], domain: growth, noun: award, callers: [billing],
  table: point_awards, about: "Awards points for every paid order, once."}
notifications: {shape: follower, names: [notifications, mailer, messaging], domain: growth, noun: confirmation,
  callers: [billing], table: confirmations, about: "Confirms every paid order to its buyer, once."}
picking: {shape: follower, names: [picking, fulfilment, pack-station], domain: fulfilment, noun: pick,
  callers: [billing], table: pick_lists, about: "Puts every paid order on a pick list, once."}

reporting: {shape: job, names: [reporting, daily-sales, rollup], domain: growth, noun: report, table: orders,
  about: "Sums each tenant's sales for the morning report."}
reconciliation: {shape: job, names: [reconciliation, recon, month-end], domain: payments, noun: statement,
  table: orders, about: "Sums each tenant's paid orders for finance."}
