"""Everything that is checked, in the order in which it is best mended."""

from app.doctor.checks import Component
from app.doctor.github import check_github
from app.doctor.machine import check_redis, check_sandbox, check_settings
from app.doctor.model import check_model
from app.doctor.slack import check_slack
from app.doctor.tools import check_tools

SETTINGS = Component("Settings", check_settings)
REDIS = Component("Redis", check_redis)
SANDBOX = Component("Sandbox", check_sandbox)
GITHUB = Component("GitHub", check_github)
MODEL = Component("Model", check_model)
SLACK = Component("Slack", check_slack)
TOOLS = Component("Tools", check_tools)

PARTS = (SETTINGS, REDIS, SANDBOX, GITHUB, MODEL, SLACK, TOOLS)
