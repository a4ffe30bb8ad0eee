# The whole reply is very large, so the tool gives names only, and the fields for one domain at a time.
name: ha_list_services
description: List the services (actions) that Home Assistant can run. Give a domain to see their fields.
parameters:
  domain: { type: string, description: "Such as light or climate" }
execution:
  url: /services
output:
  list: true
  # Fields may be grouped in sections, which have fields of their own.
  transform: |
    $args.domain
      ? $[domain = $args.domain].$each(services, function($service, $name) {
          {
            "service": $name,
            "return_response": $exists($service.response) ? ($service.response.optional ? "optional" : "required"),
            "fields": [
              $keys($service.fields)[$not($exists($lookup($service.fields, $).fields))],
              $keys($service.fields.*.fields)
            ]
          }
        })
      : $.{ "domain": domain, "services": [$keys(services)] }
tests:
  - name: names the services of each domain
    request: { url: /api/services }
    response: &services
      body:
        - domain: light
          services:
            turn_on: { fields: { brightness_pct: {}, advanced_fields: { fields: { flash: {}, profile: {} } } } }
            turn_off: { fields: { transition: {} } }
            reload: { fields: {} }
        - domain: scene
          services: { turn_on: { fields: {} } }
    expect:
      - { domain: light, services: [turn_on, turn_off, reload] }
      - { domain: scene, services: [turn_on] }
  - name: gives the fields for one domain
    args: { domain: light }
    response: *services
    expect:
      - { service: turn_on, fields: [brightness_pct, flash, profile] }
      - { service: turn_off, fields: [transition] }
      - { service: reload, fields: [] }
  - name: says which services answer
    args: { domain: weather }
    response:
      body:
        - domain: weather
          services:
            get_forecasts: { fields: { type: {} }, response: { optional: false } }
            refresh: { fields: {}, response: { optional: true } }
    expect:
      - { service: get_forecasts, fields: [type], return_response: required }
      - { service: refresh, fields: [], return_response: optional }
