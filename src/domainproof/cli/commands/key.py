"""`key`: the key that encrypts secrets."""

from domainproof.actors import OPERATOR
from domainproof.cli.options import JsonOption, command_group
from domainproof.cli.rendering.output import print_json
from domainproof.cli.session import run
from domainproof.context import Context
from domainproof.maintenance.key_rotation import rotate_key
from domainproof.text import counted

app = command_group()
key = command_group("Manage the key that encrypts secrets.")
app.add_typer(key, name="key")


@key.command()
def rotate(json: JsonOption = False) -> None:
    """Encrypt every stored secret under a new key. The daemon may keep running."""

    async def work(ctx: Context) -> None:
        count = await rotate_key(ctx, OPERATOR)
        if json:
            print_json({"key_file": str(ctx.vault.key_file), "secrets": count})
            return
        print(f"Encrypted {counted(count, 'secret')} under the new key in {ctx.vault.key_file}.")
        print("Back that file up, and copy it to every machine that shares the database.")

    run(work)
