from domainproof.cli import main

main()
