# `$expr` builds what a template cannot: here, one object merged from two arguments.
# It can run any service, locks and scripts included. Add `confirm: true` to have each call approved.
name: ha_call_service
description: Control a Home Assistant device by calling a service, such as light.turn_on.
destructive: true
parameters:
  domain: { type: string, required: true, pattern: "^[a-z0-9_]+$", description: Such as light }
  service: { type: string, required: true, pattern: "^[a-z0-9_]+$", description: Such as turn_on }
  entity_id: { type: string, description: "The entity to act on, such as light.kitchen" }
  data: { type: object, description: 'The fields of the service, such as {"brightness_pct": 50}' }
  return_response:
    type: boolean
    description: True for a service that answers with data, such as weather.get_forecasts. Other services refuse it
execution:
  method: POST
  url: /services/{{domain}}/{{service}}
  # Home Assistant looks only at whether this is present, so false must not be sent.
  params: { return_response: { $expr: "return_response ? true" } }
  body: { $expr: '$merge([data, { "entity_id": entity_id }])' }
output:
  transform: |
    (
      $changed := $type($) = "array" ? $ : changed_states;
      { "changed": [$changed.{ "entity_id": entity_id, "state": state }], "response": service_response }
    )
tests:
  - name: merges the entity into the data
    args: { domain: light, service: turn_on, entity_id: light.hall, data: { brightness_pct: 50 } }
    request: { method: POST, url: /api/services/light/turn_on, body: { entity_id: light.hall, brightness_pct: 50 } }
    response: { body: [{ entity_id: light.hall, state: "on", attributes: { brightness: 128 } }] }
    expect: { changed: [{ entity_id: light.hall, state: "on" }] }
  - name: a service may take nothing and change nothing
    args: { domain: scene, service: reload, return_response: false }
    request: { url: /api/services/scene/reload, params: { return_response: null }, body: {} }
    response: { body: [] }
    expect: { changed: [] }
  - name: gives a service's answer
    args:
      { domain: weather, service: get_forecasts, entity_id: weather.home, data: { type: daily }, return_response: true }
    request: { url: /api/services/weather/get_forecasts, params: { return_response: true } }
    response: { body: { changed_states: [], service_response: { weather.home: { forecast: [{ temperature: 12 }] } } } }
    expect: { changed: [], response: { weather.home: { forecast: [{ temperature: 12 }] } } }
