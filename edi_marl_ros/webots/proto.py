"""A kind of robot as a Webots PROTO, from primitives alone."""

from edi_marl_ros.motion.body import Body, load_body

HEADER = "#VRML_SIM R2025a utf8\n# Written by edi_marl_ros.webots.world from config/robots."
PROTOS = {"elisa3": "Elisa3", "epuck": "EPuck"}
"""The PROTO of each kind in `config/robots`."""
MOTORS, LED = ("left wheel motor", "right wheel motor"), "led"

GRAVITY = 9.81
WHEEL_MASS = 0.06
"""Each wheel's share of the mass. Much lighter wheels make the solver jitter."""
TYRE_WIDTH = 0.04
"""As a share of the half track. A tyre may grip on its outer edge, so a wider one turns the robot too slowly."""
FLOOR_GAP, CASTER_GAP, CASTER_RADIUS = 0.002, 0.0001, 0.002


def proto(kind: str) -> str:
    """Return the PROTO: a cylinder on two wheels and two frictionless casters, facing +x, its origin on the floor.

    A coloured disc of radius `halo`, which touches nothing, makes it easy to see.
    """
    body = load_body(kind)
    shell = f"translation 0 0 {(body.height + FLOOR_GAP) / 2:g}"
    cylinder = f"Cylinder {{ radius {body.radius:g} height {body.height - FLOOR_GAP:g} }}"
    caster = f"0 {CASTER_RADIUS + CASTER_GAP:g} children [ Sphere {{ radius {CASTER_RADIUS:g} }} ]"
    mass = (1 - 2 * WHEEL_MASS) * body.mass
    tilting, turning = mass * (body.radius**2 / 4 + body.height**2 / 12), mass * body.radius**2 / 2
    return f"""{HEADER}

PROTO {PROTOS[kind]} [
  field SFVec3f    translation     0 0 0
  field SFRotation rotation        0 0 1 0
  field SFString   name            "{kind}"
  field SFColor    color           0.8 0.8 0.8
  field SFFloat    halo            {2 * body.radius:g}
  field SFString   controller      "<extern>"
  field SFBool     supervisor      FALSE
  field SFBool     synchronization TRUE
]
{{
  Robot {{
    translation IS translation
    rotation IS rotation
    name IS name
    controller IS controller
    supervisor IS supervisor
    synchronization IS synchronization
    children [
      Pose {{
        {shell}
        children [
          Shape {{
            appearance PBRAppearance {{ baseColor IS color roughness 1 metalness 0 }}
            geometry {cylinder}
          }}
        ]
      }}
      Pose {{
        translation 0 0 {FLOOR_GAP / 2:g}
        children [
          Shape {{
            appearance PBRAppearance {{ baseColor IS color transparency 0.5 roughness 1 metalness 0 }}
            geometry Cylinder {{ radius IS halo height {FLOOR_GAP / 2:g} }}
            castShadows FALSE
          }}
        ]
      }}
      LED {{
        translation {0.55 * body.radius:g} 0 {body.height:g}
        name "{LED}"
        color [ 1 0.9 0.2 ]
        children [
          Shape {{
            appearance PBRAppearance {{ baseColor 0.1 0.1 0.1 roughness 1 metalness 0 }}
            geometry Cylinder {{ radius {0.4 * body.radius:g} height 0.002 }}
          }}
        ]
      }}
{_wheel(body, MOTORS[0], body.wheels.half_track)}
{_wheel(body, MOTORS[1], -body.wheels.half_track)}
    ]
    contactMaterial "shell"
    boundingObject Group {{
      children [
        Pose {{ {shell} children [ {cylinder} ] }}
        Pose {{ translation {0.85 * body.radius:g} {caster} }}
        Pose {{ translation {-0.85 * body.radius:g} {caster} }}
      ]
    }}
    physics Physics {{
      density -1
      mass {mass:g}
      centerOfMass [ 0 0 {body.height / 5:g} ]
      inertiaMatrix [ {tilting:.3g} {tilting:.3g} {turning:.3g}, 0 0 0 ]
    }}
  }}
}}
"""


def _wheel(body: Body, motor: str, y: float) -> str:
    wheels = body.wheels
    hub, tyre = f"0 {y:g} {wheels.radius:g}", f"Cylinder {{ radius {wheels.radius:g} height {TYRE_WIDTH * abs(y):g} }}"
    # Twice what the tyre can pass to the floor. Webots' default of 10 N m would flip the robot.
    torque = body.mass * GRAVITY * wheels.radius
    return f"""\
      HingeJoint {{
        jointParameters HingeJointParameters {{ axis 0 1 0 anchor {hub} }}
        device [
          RotationalMotor {{ name "{motor}" maxVelocity {wheels.max_speed!r} maxTorque {torque:.2g} sound "" }}
        ]
        endPoint Solid {{
          translation {hub}
          name "{motor.removesuffix(" motor")}"
          children [
            Pose {{
              rotation 1 0 0 1.570796327
              children [
                Shape {{
                  appearance PBRAppearance {{ baseColor 0.1 0.1 0.1 roughness 1 metalness 0 }}
                  geometry {tyre}
                }}
              ]
            }}
          ]
          contactMaterial "tyre"
          boundingObject Pose {{ rotation 1 0 0 1.570796327 children [ {tyre} ] }}
          physics Physics {{ density -1 mass {WHEEL_MASS * body.mass:g} }}
        }}
      }}"""
