format_version: 1
title: A renamed JSON field breaks the consumer of an event
set: held_out
truth:
  services:
  - shipments
  - shipments-api
  cause_words:
  - - postcode
    - post code
    - postal
    - field
    - json tag
    - json key
    - schema
    - contract
  - - renam
    - postal_code
    - postalcode
    - spelling
    - new name
    - old name
    - name change
    - changed the name
    - incompatib
    - breaking change
    - mismatch
    - schema change
    - contract change
    - changed the json
    - changed the field
    - changed the event
  commit: 4faacb2ab82882e8049e5bf8c4cc347763c324db
  unaffected:
  - rates
decoy:
  services:
  - rates
  words:
  - - surcharge
answers:
  right:
  - component: shipments
    root_cause: shipments renamed postcode to postal_code in its events, while labels still reads the old key.
  - component: shipments
    root_cause: An incompatible change to the event schema leaves the consumer without an address field.
  wrong:
  - component: labels
    root_cause: The new depot breaks routing.
    linked_commits:
    - 3b17959b0147c9c67b28576ce82566c70473965b
  - component: shipments
    root_cause: The postcode field is null, which throws a NullPointerException.
  - component: packing-desk
    root_cause: Labels cannot be printed.
    linked_commits: []
commits:
- sha: 896d22d7edc2b6a3b627aac448f25ebfddf938ad
  time: '2026-06-22T12:00:00Z'
  message: Move to the current patch of the label renderer
  diff: |
    diff --git a/labels/build.gradle b/labels/build.gradle
    --- a/labels/build.gradle
    +++ b/labels/build.gradle
    @@ -67,3 +67,3 @@
     dependencies {
    -    implementation 'com.example.print:zpl-kit:3.4.1'
    +    implementation 'com.example.print:zpl-kit:3.4.2'
     }
- sha: 4faacb2ab82882e8049e5bf8c4cc347763c324db
  time: '2026-06-23T10:50:00Z'
  message: Use the style guide spellings in the address type
  diff: |
    diff --git a/shipments/internal/model/address.go b/shipments/internal/model/address.go
    --- a/shipments/internal/model/address.go
    +++ b/shipments/internal/model/address.go
    @@ -32,6 +32,6 @@
     type Address struct {
         Street string `json:"street"`
         City string `json:"city"`
    -    Postcode string `json:"postcode"`
    +    PostalCode string `json:"postal_code"`
         Country string `json:"country"`
     }
    diff --git a/shipments/internal/store/insert.go b/shipments/internal/store/insert.go
    --- a/shipments/internal/store/insert.go
    +++ b/shipments/internal/store/insert.go
    @@ -29,3 +29,3 @@
     func args(s model.Shipment) []any {
    -    return []any{s.ID, s.To.Street, s.To.City, s.To.Postcode, s.To.Country}
    +    return []any{s.ID, s.To.Street, s.To.City, s.To.PostalCode, s.To.Country}
     }
- sha: b2cb80ba686e3af87b4b962ba3a287bc9600bc50
  time: '2026-06-23T12:00:00Z'
  message: Accept parcels of up to 32 kg
  diff: |
    diff --git a/shipments/internal/rules/limits.go b/shipments/internal/rules/limits.go
    --- a/shipments/internal/rules/limits.go
    +++ b/shipments/internal/rules/limits.go
    @@ -21,3 +21,3 @@
     const (
    -    MaxGrams = 30000
    +    MaxGrams = 32000
     )
- sha: 3b17959b0147c9c67b28576ce82566c70473965b
  time: '2026-06-23T12:25:00Z'
  message: Add the northern depot
  diff: |
    diff --git a/labels/src/main/resources/depots.yaml b/labels/src/main/resources/depots.yaml
    --- a/labels/src/main/resources/depots.yaml
    +++ b/labels/src/main/resources/depots.yaml
    @@ -33,2 +33,3 @@
     depots:
       - {code: CEN, prefixes: ["10", "11", "12"]}
    +  - {code: NOR, prefixes: ["20", "21"]}
- sha: 7781ab013c422b0c97150c6db0b14f1f747d36df
  time: '2026-06-23T12:48:00Z'
  message: Show the bay number in larger type
  diff: |
    diff --git a/packing-desk/src/Bay.css b/packing-desk/src/Bay.css
    --- a/packing-desk/src/Bay.css
    +++ b/packing-desk/src/Bay.css
    @@ -25,3 +25,3 @@
     .bay {
    -  font-size: 18px;
    +  font-size: 28px;
     }
