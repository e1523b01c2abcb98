from picsense.cli import main

main()
