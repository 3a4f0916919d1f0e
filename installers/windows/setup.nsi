; Installs for the current user only, so it needs no administrator. /S installs silently.
!include common.nsh
!include MUI2.nsh
!define PROGRAM "$INSTDIR\${NAME}.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\DiagnosticWorkbench"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
BrandingText "${NAME} ${VERSION}"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; The workbench's own files open with it. A network file only lists it under "Open with".
!macro EachFileType action
    !insertmacro ${action} bnmodel "Diagnostic model" own
    !insertmacro ${action} bnstudy "Diagnostic study" own
    !insertmacro ${action} bif "Bayesian network" shared
    !insertmacro ${action} xdsl "Bayesian network" shared
!macroend

!macro Associate suffix title whose
    WriteRegStr HKCU "${CLASSES}\DiagnosticWorkbench.${suffix}" "" "${title}"
    WriteRegStr HKCU "${CLASSES}\DiagnosticWorkbench.${suffix}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "${CLASSES}\DiagnosticWorkbench.${suffix}\shell\open\command" "" '"${PROGRAM}" "%1"'
    WriteRegStr HKCU "${CLASSES}\.${suffix}\OpenWithProgids" "DiagnosticWorkbench.${suffix}" ""
    !if ${whose} == own
        WriteRegStr HKCU "${CLASSES}\.${suffix}" "" "DiagnosticWorkbench.${suffix}"
    !endif
!macroend

!macro Dissociate suffix title whose
    DeleteRegKey HKCU "${CLASSES}\DiagnosticWorkbench.${suffix}"
    DeleteRegValue HKCU "${CLASSES}\.${suffix}\OpenWithProgids" "DiagnosticWorkbench.${suffix}"
    ReadRegStr $0 HKCU "${CLASSES}\.${suffix}" ""
    ${If} $0 == "DiagnosticWorkbench.${suffix}"
        DeleteRegValue HKCU "${CLASSES}\.${suffix}" ""
    ${EndIf}
    DeleteRegKey /ifempty HKCU "${CLASSES}\.${suffix}\OpenWithProgids"
    DeleteRegKey /ifempty HKCU "${CLASSES}\.${suffix}"
!macroend

!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

; Only the folders that were installed go, so that a file which the user saved here stays.
!macro RemoveInstalled
    ${If} ${FileExists} "$INSTDIR\runtime\workbench.ico"
        ${Do}
            ClearErrors
            FileOpen $0 "$INSTDIR\runtime\python311.dll" a ; which fails while it is loaded
            ${IfNot} ${Errors}
                FileClose $0
                ${Break}
            ${EndIf}
            ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close ${NAME} first." /SD IDCANCEL IDCANCEL`
                Abort
            ${EndIf}
        ${Loop}
        RMDir /r "$INSTDIR\runtime"
        RMDir /r "$INSTDIR\licences"
    ${EndIf}
!macroend

Section
    !insertmacro RemoveInstalled
    SetOutPath "$INSTDIR"
    File /r "${FOLDER}/*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath "$DOCUMENTS" ; the shortcut starts there
    CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${PROGRAM}"
    !insertmacro EachFileType Associate
    !insertmacro TellExplorer
    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${PROGRAM}"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveInstalled
    Delete "${PROGRAM}"
    Delete "$INSTDIR\workbench.cmd"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\${NAME}.lnk"
    !insertmacro EachFileType Dissociate
    !insertmacro TellExplorer
    DeleteRegKey HKCU "${LISTING}"
SectionEnd
